package remold;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import remold.RemoldException.Kind;

/** Which of Java's objects stand for JSON. Each method refuses the rest, and quotes no value. */
final class Values {
  private static final int MOST_LEVELS = 1000;

  private Values() {}

  /** Tells a map from a collection. */
  static boolean isMap(Object container) {
    // Testing for a class is much quicker than failing a test for an interface.
    if (container instanceof ArrayList) {
      return false;
    }
    if (container instanceof HashMap || container instanceof Map) {
      return true;
    }
    if (container instanceof Collection) {
      return false;
    }
    throw notJson("a " + container.getClass().getTypeName());
  }

  static String keyOf(Map.Entry<?, ?> member) {
    if (member.getKey() instanceof String key) {
      return key;
    }
    throw notJson("a key that is not a string");
  }

  static String spell(Number number) {
    if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(number.doubleValue())) {
        throw notJson("a number that is not finite");
      }
    } else if (!(number instanceof Integer
        || number instanceof Long
        || number instanceof Short
        || number instanceof Byte
        || number instanceof BigInteger
        || number instanceof BigDecimal)) {
      throw notJson("a " + number.getClass().getName());
    }
    return number.toString();
  }

  /** The depth of a container that is inside this many. */
  static int deeper(int depth) {
    if (depth == MOST_LEVELS) {
      throw new RemoldException(
          Kind.LIMIT, "the value holds itself, or nests deeper than the limit of " + MOST_LEVELS);
    }
    return depth + 1;
  }

  private static RemoldException notJson(String what) {
    return new RemoldException(Kind.MALFORMED, "JSON cannot hold " + what);
  }
}
