package remold;

import java.util.HashMap;
import java.util.Map;

/** The parts of a value that a spec can read. The rest need not be written for it. Immutable. */
final class Demand {
  static final Demand WHOLE = new Demand();

  /** What is needed of each element, or null for nothing. */
  final Demand element;

  /** What is needed of each member that is not named, or null for nothing. */
  final Demand otherMember;

  final Map<String, Demand> named = new HashMap<>();

  /** The same, for walking. */
  final Member[] members;

  /** A named member, with its name as JSON. */
  record Member(String name, byte[] quoted, Demand demand) {}

  private Demand() {
    element = this;
    otherMember = this;
    members = new Member[0];
  }

  private Demand(Map<?, ?> description) {
    Demand each = of(description.get("each"));
    boolean isWholeObject = (Boolean) description.get("wholeObject");
    element = (Boolean) description.get("wholeArray") ? WHOLE : each;
    otherMember = isWholeObject ? WHOLE : each;
    if (!isWholeObject) {
      ((Map<?, ?>) description.get("members"))
          .forEach((name, member) -> named.put((String) name, of(member)));
    }
    members =
        named.keySet().stream()
            .map(name -> new Member(name, JsonWriter.toBytes(name), named.get(name)))
            .toArray(Member[]::new);
  }

  /** From what {@code compile.rs} describes. */
  static Demand of(Object description) {
    return description == null ? null : new Demand((Map<?, ?>) description);
  }
}
