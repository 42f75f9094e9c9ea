package remold;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parts of a value that a spec reads. The rest need not be copied for it. Immutable. */
final class Demand {
  private static final Demand WHOLE = new Demand();

  /** How many of a list's first elements are needed, and what of each. */
  final int elements;

  final Demand element;

  /** How many of a map's first members are needed, and what of each that is not named. */
  final int members;

  private final Demand otherMember;

  private final Map<String, Demand> named = new LinkedHashMap<>();

  /** The same, for walking. */
  final String[] names;

  final Demand[] demands;

  /** The native worker has a number for each name. They count up from this one. */
  final int firstName;

  private Demand() {
    elements = Integer.MAX_VALUE;
    element = this;
    members = Integer.MAX_VALUE;
    otherMember = this;
    names = new String[0];
    demands = new Demand[0];
    firstName = 0;
  }

  /** From what {@code tree.rs} describes. */
  Demand(Map<?, ?> description) {
    Demand each = description.get("each") instanceof Map<?, ?> inner ? new Demand(inner) : WHOLE;
    boolean isWholeArray = (Boolean) description.get("wholeArray");
    boolean isWholeObject = (Boolean) description.get("wholeObject");
    elements = isWholeArray ? WHOLE.elements : (Integer) description.get("arrayEntries");
    element = isWholeArray ? WHOLE : each;
    members = isWholeObject ? WHOLE.members : (Integer) description.get("objectEntries");
    otherMember = isWholeObject ? WHOLE : each;
    if (!isWholeObject) {
      for (Object member : (List<?>) description.get("members")) {
        // Jackson interns its keys, so a lookup then finds the very string.
        String name = ((String) ((List<?>) member).get(0)).intern();
        named.put(name, new Demand((Map<?, ?>) ((List<?>) member).get(1)));
      }
    }
    names = named.keySet().toArray(new String[0]);
    demands = named.values().toArray(new Demand[0]);
    firstName = (Integer) description.get("firstName");
  }

  Demand ofMember(String key) {
    return names.length == 0 ? otherMember : named.getOrDefault(key, otherMember);
  }
}
