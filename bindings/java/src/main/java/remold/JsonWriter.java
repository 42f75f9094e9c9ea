package remold;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import remold.RemoldException.Kind;

/**
 * Turns text, specs and contexts into JSON in UTF-8, in an array that it reuses.
 *
 * <p>UTF-8 cannot hold half of a surrogate pair, and the JDK would write {@code ?} for one. It is
 * written as a JSON escape instead.
 */
final class JsonWriter {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;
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
    writer.writeValue(value);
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
  private record Level(Level outer, int depth, Iterator<?> entries, boolean isMap) {}

  /** It does not recurse, since a thread's stack may be small. A comma follows each value. */
  private void writeValue(Object value) {
    for (Level level = begin(value, null); level != null; ) {
      if (!level.entries.hasNext()) {
        length -= bytes[length - 1] == ',' ? 1 : 0;
        writeAscii(level.isMap ? "}," : "],");
        level = level.outer;
      } else if (level.isMap) {
        var member = (Map.Entry<?, ?>) level.entries.next();
        writeString(Values.keyOf(member));
        write(':');
        level = begin(member.getValue(), level);
      } else {
        level = begin(level.entries.next(), level);
      }
    }
    length--;
  }

  /** Writes a scalar or opens a container, and gives the level to go on with. */
  private Level begin(Object value, Level level) {
    if (value instanceof String string) {
      writeString(string);
    } else if (value instanceof Number number) {
      writeAscii(Values.spell(number));
    } else if (value == null || value instanceof Boolean) {
      writeAscii(String.valueOf(value));
    } else {
      int depth = Values.deeper(level == null ? 0 : level.depth);
      boolean isMap = Values.isMap(value);
      write(isMap ? '{' : '[');
      Collection<?> entries = isMap ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value;
      return new Level(level, depth, entries.iterator(), isMap);
    }
    write(',');
    return level;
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
}
