package remold;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import remold.RemoldException.Kind;

/**
 * Turns text and objects into JSON in UTF-8, in an array that it reuses.
 *
 * <p>UTF-8 cannot hold half of a surrogate pair, and the JDK would write {@code ?} for one. It is
 * written as a JSON escape instead. No error quotes a value.
 */
final class JsonWriter {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;
  private static final int MOST_LEVELS = 1000;
  private static final int ESCAPE_BYTES = 6;
  private static final int PIECE_CHARS = 4096;

  private byte[] bytes = new byte[256];
  private int length;

  /** For text, and made on first need. */
  private CharsetEncoder encoder;

  private CharBuffer piece;
  private ByteBuffer encoded;

  static byte[] toBytes(Object value) {
    var writer = new JsonWriter();
    writer.writeValue(value, Demand.WHOLE);
    return writer.toByteArray();
  }

  JsonWriter clear() {
    length = 0;
    return this;
  }

  byte[] bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }

  void reserve(long more) {
    if (more > bytes.length - length) {
      long needed = length + more;
      if (needed > MOST_BYTES) {
        throw new RemoldException(Kind.LIMIT, "the JSON is too large for a Java array");
      }
      bytes = Arrays.copyOf(bytes, (int) Math.min(MOST_BYTES, needed + needed / 2));
    }
  }

  /** Writes text that is already JSON. The JDK's encoder is vectorized, but only for arrays. */
  void writeText(String text) {
    if (encoder == null) {
      encoder = StandardCharsets.UTF_8.newEncoder();
      piece = CharBuffer.allocate(PIECE_CHARS);
    }
    for (int start = 0; start < text.length(); start += piece.position()) {
      int count = Math.min(PIECE_CHARS, text.length() - start);
      text.getChars(start, start + count, piece.array(), 0);
      piece.clear().limit(count);
      reserve((long) ESCAPE_BYTES * count);
      if (encoded == null || encoded.array() != bytes) {
        encoded = ByteBuffer.wrap(bytes);
      }
      // A pair that the piece cuts in two is left for the next.
      boolean isLast = start + count == text.length();
      for (CoderResult result = encode(isLast); result.isError(); result = encode(isLast)) {
        writeHalfPairInText(piece.get());
      }
    }
  }

  private CoderResult encode(boolean isLast) {
    CoderResult result = encoder.reset().encode(piece, encoded.position(length), isLast);
    length = encoded.position();
    return result;
  }

  /** After a backslash that begins an escape, an escape would make malformed text valid. */
  private void writeHalfPairInText(char half) {
    int backslashes = 0;
    while (backslashes < length && bytes[length - 1 - backslashes] == '\\') {
      backslashes++;
    }
    if (backslashes % 2 == 1) {
      bytes[length++] = '?';
    } else {
      writeEscape(half);
    }
  }

  /** A container whose entries are being written. */
  private static final class Level {
    final Level outer;
    final int depth;
    final Demand demand;

    /** Null for an array. */
    final Map<?, ?> map;

    /** Null where members are looked up by name. */
    final Iterator<?> entries;

    int lookedUp;

    Level(Level outer, Demand demand, Map<?, ?> map, Iterator<?> entries) {
      this.outer = outer;
      this.demand = demand;
      this.map = map;
      this.entries = entries;
      depth = outer == null ? 1 : outer.depth + 1;
      if (depth > MOST_LEVELS) {
        throw new RemoldException(
            Kind.LIMIT, "the value holds itself, or nests deeper than the limit of " + MOST_LEVELS);
      }
    }
  }

  /**
   * Writes the demanded parts of a value. It does not recurse, since a thread's stack may be small:
   * each step writes until it enters or leaves a container, and gives the level to go on with.
   */
  void writeValue(Object value, Demand demand) {
    for (Level level = begin(value, demand, null); level != null; ) {
      if (level.map == null) {
        level = writeElements(level);
      } else {
        level = level.entries == null ? writeNamedMembers(level) : writeAllMembers(level);
      }
    }
    length--;
  }

  /** Writes a scalar and a comma, or else opens a container. */
  private Level begin(Object value, Demand demand, Level level) {
    if (value instanceof String string) {
      writeString(string);
    } else if (value instanceof Number number) {
      writeNumber(number);
    } else if (value == null || value instanceof Boolean) {
      writeAscii(String.valueOf(value));
    } else {
      return open(value, demand, level);
    }
    write(',');
    return level;
  }

  private Level open(Object container, Demand demand, Level outer) {
    // Testing for a class is much quicker than failing a test for an interface.
    if (!(container instanceof ArrayList) && container instanceof Map<?, ?> map) {
      write('{');
      boolean isWalked = demand.otherMember != null;
      return new Level(outer, demand, map, isWalked ? map.entrySet().iterator() : null);
    }
    if (container instanceof Collection<?> elements) {
      write('[');
      return new Level(outer, demand, null, elements.iterator());
    }
    throw notJson("a " + container.getClass().getTypeName());
  }

  private Level writeElements(Level level) {
    while (level.demand.element != null && level.entries.hasNext()) {
      Level next = begin(level.entries.next(), level.demand.element, level);
      if (next != level) {
        return next;
      }
    }
    return close(level, ']');
  }

  private Level writeNamedMembers(Level level) {
    while (level.lookedUp < level.demand.members.length) {
      Demand.Member member = level.demand.members[level.lookedUp++];
      Object value = level.map.get(member.name());
      if (value != null || level.map.containsKey(member.name())) {
        reserve(member.quoted().length);
        System.arraycopy(member.quoted(), 0, bytes, length, member.quoted().length);
        length += member.quoted().length;
        write(':');
        Level next = begin(value, member.demand(), level);
        if (next != level) {
          return next;
        }
      }
    }
    return close(level, '}');
  }

  private Level writeAllMembers(Level level) {
    while (level.entries.hasNext()) {
      var entry = (Map.Entry<?, ?>) level.entries.next();
      if (!(entry.getKey() instanceof String key)) {
        throw notJson("a key that is not a string");
      }
      writeString(key);
      write(':');
      Demand demand = level.demand.named.getOrDefault(key, level.demand.otherMember);
      Level next = begin(entry.getValue(), demand, level);
      if (next != level) {
        return next;
      }
    }
    return close(level, '}');
  }

  private Level close(Level level, char bracket) {
    length -= bytes[length - 1] == ',' ? 1 : 0;
    write(bracket);
    write(',');
    return level.outer;
  }

  private void writeString(String string) {
    reserve(string.length() + 2L);
    byte[] into = bytes;
    int start = length + 1;
    into[length] = '"';
    int index = 0;
    for (; index < string.length(); index++) {
      char character = string.charAt(index);
      if (character < ' ' || character > '~' || character == '"' || character == '\\') {
        break;
      }
      into[start + index] = (byte) character;
    }
    length = start + index;
    while (index < string.length()) {
      int codePoint = string.codePointAt(index);
      writeCodePoint(codePoint);
      index += Character.charCount(codePoint);
    }
    write('"');
  }

  private void writeCodePoint(int codePoint) {
    reserve(ESCAPE_BYTES);
    if (codePoint == '"' || codePoint == '\\') {
      bytes[length++] = '\\';
      bytes[length++] = (byte) codePoint;
    } else if (codePoint < ' ' || codePoint >= 0xD800 && codePoint <= 0xDFFF) {
      writeEscape((char) codePoint);
    } else if (codePoint < 0x80) {
      bytes[length++] = (byte) codePoint;
    } else {
      int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
      bytes[length++] = (byte) (0xFF80 >> following | codePoint >> 6 * following);
      for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
        bytes[length++] = (byte) (0x80 | codePoint >> shift & 0x3F);
      }
    }
  }

  private void writeEscape(char character) {
    bytes[length++] = '\\';
    bytes[length++] = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
      bytes[length++] = (byte) Character.forDigit(character >> shift & 0xF, 16);
    }
  }

  private void writeNumber(Number number) {
    if (number instanceof Integer
        || number instanceof Long
        || number instanceof Short
        || number instanceof Byte) {
      writeDecimal(number.longValue(), 0);
    } else if (number instanceof Double value && Double.isFinite(value)) {
      writeDouble(value);
    } else if (number instanceof Float value && Float.isFinite(value)
        || number instanceof BigInteger
        || number instanceof BigDecimal) {
      writeAscii(number.toString());
    } else {
      boolean isFloat = number instanceof Double || number instanceof Float;
      throw notJson(isFloat ? "a number that is not finite" : "a " + number.getClass().getName());
    }
  }

  /** Spells it as {@code Double.toString} does, but quickly if it has up to six decimals. */
  private void writeDouble(double value) {
    double millionths = Math.rint(value * 1e6);
    if (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e7 || millionths / 1e6 != value) {
      writeAscii(Double.toString(value));
      return;
    }
    long digits = (long) millionths;
    int decimals = 6;
    for (; decimals > 1 && digits % 10 == 0; decimals--) {
      digits /= 10;
    }
    writeDecimal(digits, decimals);
  }

  /** Writes {@code digits}, with a point before the last {@code decimals} of them if any. */
  private void writeDecimal(long digits, int decimals) {
    reserve("-9223372036854775808".length());
    if (digits < 0) {
      bytes[length++] = '-';
    }
    // Negative, because the least long has no positive twin.
    long rest = -Math.abs(digits);
    int count = 1;
    for (long bound = -10; count < 19 && rest <= bound; bound *= 10) {
      count++;
    }
    int start = length;
    length += decimals == 0 ? count : Math.max(count, decimals + 1) + 1;
    int point = decimals == 0 ? -1 : length - 1 - decimals;
    for (int at = length - 1; at >= start; at--) {
      if (at == point) {
        bytes[at] = '.';
      } else {
        bytes[at] = (byte) ('0' - rest % 10);
        rest /= 10;
      }
    }
  }

  private void writeAscii(String text) {
    reserve(text.length());
    for (int index = 0; index < text.length(); index++) {
      bytes[length + index] = (byte) text.charAt(index);
    }
    length += text.length();
  }

  private void write(char character) {
    reserve(1);
    bytes[length++] = (byte) character;
  }

  private static RemoldException notJson(String what) {
    return new RemoldException(Kind.MALFORMED, "JSON cannot hold " + what);
  }
}
