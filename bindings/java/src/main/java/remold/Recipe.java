package remold;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import remold.RemoldException.Kind;

/**
 * Makes objects, of the types that Jackson would, by the steps that {@code recipe.rs} writes.
 *
 * <p>A table begins with the input's objects. Each step adds one, and names its parts by their
 * places in the table, so nothing recurses and what is only moved is never made again.
 *
 * <p>A step is a little-endian long: an operand over a {@link Tag}. The operand is the length of a
 * scalar's bytes, which follow, or the number of a container's entries, which do. An element is a
 * place over nothing, and a member a place over the number of a key that was kept. For another key
 * that number is negative, and the step for a string follows.
 */
final class Recipe {
  private static final int KEY_TO_KEEP = -1;

  /** As in Jackson. Reading a longer integer would take quadratic time. */
  private static final int LONGEST_INTEGER = 1000;

  private String[] keys = new String[16];
  private int keptKeys;
  private byte[] text = {};

  /** Reads one of the binding's own messages. */
  static Object message(byte[] steps) {
    ByteBuffer buffer = ByteBuffer.wrap(steps).order(ByteOrder.LITTLE_ENDIAN);
    return new Recipe().follow(buffer, steps.length, new Object[1], 0).get(0);
  }

  int keptKeys() {
    return keptKeys;
  }

  /** Gives the documents. The table has {@code originals} objects so far. */
  List<Object> follow(ByteBuffer steps, int length, Object[] table, int originals) {
    List<Object> documents = new ArrayList<>(1);
    for (int at = 0, count = originals; at < length; ) {
      long step = steps.getLong(at);
      at += Long.BYTES;
      int tag = (int) step;
      int operand = operand(step);
      Object made;
      if (tag == Tag.OBJECT) {
        var map = new LinkedHashMap<String, Object>(operand + (operand + 2) / 3);
        at = fill(map, operand, steps, at, table);
        made = map;
      } else if (tag == Tag.ARRAY) {
        var list = new ArrayList<>(operand);
        for (int end = at + operand * Long.BYTES; at < end; at += Long.BYTES) {
          list.add(table[operand(steps.getLong(at))]);
        }
        made = list;
      } else if (tag == Tag.DOCUMENT) {
        documents.add(table[operand]);
        continue;
      } else {
        made = scalar(tag, steps, at, operand);
        at += operand;
      }
      if (count == table.length) {
        table = Arrays.copyOf(table, 2 * count);
      }
      table[count++] = made;
    }
    return documents;
  }

  private static int operand(long step) {
    return (int) (step >> Integer.SIZE);
  }

  /** Gives the place of the next step. */
  private int fill(Map<String, Object> map, int size, ByteBuffer steps, int from, Object[] table) {
    int at = from;
    for (int index = 0; index < size; index++) {
      long member = steps.getLong(at);
      at += Long.BYTES;
      String key;
      if ((int) member >= 0) {
        key = keys[(int) member];
      } else {
        int length = operand(steps.getLong(at));
        key = readText(steps, at + Long.BYTES, length);
        at += Long.BYTES + length;
        if ((int) member == KEY_TO_KEEP) {
          keep(key);
        }
      }
      map.put(key, table[operand(member)]);
    }
    return at;
  }

  private void keep(String key) {
    if (keptKeys == keys.length) {
      keys = Arrays.copyOf(keys, 2 * keptKeys);
    }
    keys[keptKeys++] = key;
  }

  private Object scalar(int tag, ByteBuffer steps, int at, int length) {
    return switch (tag) {
      case Tag.INTEGER -> narrow(steps.getLong(at));
      case Tag.DOUBLE -> steps.getDouble(at);
      case Tag.STRING -> readText(steps, at, length);
      case Tag.BOOLEAN -> steps.get(at) != 0;
      case Tag.NUMBER -> parseNumber(readText(steps, at, length));
      default -> null;
    };
  }

  private String readText(ByteBuffer steps, int at, int length) {
    if (length > text.length) {
      text = new byte[Math.max(length, length + length / 2)];
    }
    steps.get(at, text, 0, length);
    return new String(text, 0, length, StandardCharsets.UTF_8);
  }

  private static Object parseNumber(String text) {
    if (text.indexOf('.') >= 0 || text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
      return Double.parseDouble(text);
    }
    if (text.length() > LONGEST_INTEGER) {
      throw new RemoldException(
          Kind.LIMIT, "an integer is longer than the limit of " + LONGEST_INTEGER + " characters");
    }
    var integer = new BigInteger(text);
    return integer.bitLength() < Long.SIZE ? narrow(integer.longValue()) : integer;
  }

  private static Object narrow(long integer) {
    if (integer == (int) integer) {
      return (int) integer;
    }
    return integer;
  }
}
