package remold;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import remold.RemoldException.Kind;

/**
 * Turns remold's own output into the objects that Jackson would make of it.
 *
 * <p>That text is valid and compact, so nothing is checked and no space is skipped.
 */
final class JsonReader {
  private static final int CACHED_KEYS = 256;
  private static final int LONGEST_CACHED_KEY = 64;

  /** A long holds any integer of this many digits, and a double any of three fewer. */
  private static final int LONG_DIGITS = 18;

  private static final int DOUBLE_DIGITS = 15;

  /** As in Jackson. Reading a longer integer would take quadratic time. */
  private static final int LONGEST_INTEGER = 1000;

  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };

  /** Keys recur from record to record, and a string that is reused remembers its hash. */
  private final String[] keys = new String[CACHED_KEYS];

  private final byte[][] keySpellings = new byte[CACHED_KEYS][];

  private byte[] text;
  private int at;

  /** Reads an array or an object. */
  static Object parse(byte[] json) {
    return new JsonReader().readDocuments(json, json.length).get(0);
  }

  /** A container that is being filled: one of the two is null. */
  private record Level(Level outer, Map<String, Object> members, List<Object> elements) {}

  /**
   * Reads documents that newlines separate. If the last is a number, a byte must follow it. It does
   * not recurse, since a thread's stack may be small.
   */
  List<Object> readDocuments(byte[] json, int length) {
    text = json;
    List<Object> documents = new ArrayList<>(1);
    Level level = new Level(null, null, documents);
    for (at = 0; at < length; ) {
      byte next = json[at];
      if (next == '}' || next == ']') {
        level = level.outer;
        at++;
      } else {
        at += next == ',' || next == '\n' ? 1 : 0;
        level = readEntry(level);
      }
    }
    return documents;
  }

  /** Adds a scalar or an empty container, and gives the level to go on with. */
  private Level readEntry(Level level) {
    String key = null;
    if (level.members != null) {
      key = readKey();
      at++;
    }
    Level next = level;
    Object value =
        switch (text[at]) {
          case '"' -> readString();
          case '{' -> {
            next = new Level(level, new LinkedHashMap<>(), null);
            yield skip("{", next.members);
          }
          case '[' -> {
            next = new Level(level, null, new ArrayList<>());
            yield skip("[", next.elements);
          }
          case 't' -> skip("true", Boolean.TRUE);
          case 'f' -> skip("false", Boolean.FALSE);
          case 'n' -> skip("null", null);
          default -> readNumber();
        };
    if (key == null) {
      level.elements.add(value);
    } else {
      level.members.put(key, value);
    }
    return next;
  }

  private Object skip(String spelling, Object value) {
    at += spelling.length();
    return value;
  }

  private String readKey() {
    int start = at + 1;
    int end = start;
    int hash = 0;
    for (; text[end] != '"'; end++) {
      if (text[end] == '\\' || end - start == LONGEST_CACHED_KEY) {
        return readString();
      }
      hash = 31 * hash + text[end];
    }
    at = end + 1;
    int slot = (hash ^ hash >>> 8) & (CACHED_KEYS - 1);
    byte[] spelling = keySpellings[slot];
    if (spelling == null || !Arrays.equals(spelling, 0, spelling.length, text, start, end)) {
      keys[slot] = decode(start, end);
      keySpellings[slot] = Arrays.copyOfRange(text, start, end);
    }
    return keys[slot];
  }

  private String readString() {
    at++;
    String plain = readUnescaped();
    if (text[at++] == '"') {
      return plain;
    }
    var string = new StringBuilder(plain);
    do {
      string.append(readEscape()).append(readUnescaped());
    } while (text[at++] != '"');
    return string.toString();
  }

  private String readUnescaped() {
    byte[] bytes = text;
    int start = at;
    int end = start;
    while (bytes[end] != '"' && bytes[end] != '\\') {
      end++;
    }
    at = end;
    return decode(start, end);
  }

  private char readEscape() {
    byte letter = text[at++];
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'u' -> {
        int unit = 0;
        for (int end = at + 4; at < end; at++) {
          unit = 16 * unit + Character.digit(text[at], 16);
        }
        yield (char) unit;
      }
      default -> (char) letter;
    };
  }

  private Object readNumber() {
    int start = at;
    boolean isNegative = text[at] == '-';
    at += isNegative ? 1 : 0;
    int first = at;
    long digits = readDigits(0);
    int point = at;
    if (text[at] == '.') {
      at++;
      digits = readDigits(digits);
    }
    if (text[at] == 'e' || text[at] == 'E') {
      // The exponent's sign, or else its first digit.
      at += 2;
      readDigits(0);
    } else if (at == point) {
      return at - first > LONG_DIGITS ? readLarge(start) : narrow(isNegative ? -digits : digits);
    } else if (at - first - 1 <= DOUBLE_DIGITS) {
      // Both operands are exact, so the quotient is correctly rounded.
      double magnitude = digits / POWERS_OF_TEN[at - point - 1];
      return isNegative ? -magnitude : magnitude;
    }
    return Double.parseDouble(decode(start, at));
  }

  private long readDigits(long before) {
    long value = before;
    for (; text[at] >= '0' && text[at] <= '9'; at++) {
      value = 10 * value + (text[at] - '0');
    }
    return value;
  }

  private Object readLarge(int start) {
    if (at - start > LONGEST_INTEGER) {
      throw new RemoldException(
          Kind.LIMIT, "an integer is longer than the limit of " + LONGEST_INTEGER + " characters");
    }
    var integer = new BigInteger(decode(start, at));
    return integer.bitLength() < Long.SIZE ? narrow(integer.longValue()) : integer;
  }

  private static Object narrow(long integer) {
    if (integer == (int) integer) {
      return (int) integer;
    }
    return integer;
  }

  private String decode(int start, int end) {
    return new String(text, start, end - start, StandardCharsets.UTF_8);
  }
}
