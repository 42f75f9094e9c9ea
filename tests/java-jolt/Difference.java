import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A run on which remold and JOLT differ, and the rules that find its row in docs/jolt.md. */
final class Difference {
  private static final Pattern WITH_AND_WITHOUT_SUFFIX =
      Pattern.compile("(\"[^:]+)\":.*\\1\\[]\":|(\"[^:]+)\\[]\":.*\\2\":");
  private static final String TAKE_INTEGERS =
      "abs|min|max|sort|to(Integer|Long)|(int|long)(Sum|Subtract)|elementAt";

  private final Judge.Run run;
  private final Outcome ours;
  private final Outcome theirs;
  private final RepairedJolt repairedJolt = new RepairedJolt();
  private final Outcome repaired;

  Difference(Judge.Run run, Outcome ours, Outcome theirs) {
    this.run = run;
    this.ours = ours;
    this.theirs = theirs;
    repaired = run.by(repairedJolt::load, scalar -> scalar);
  }

  Optional<String> topic() {
    if (ours.failed()) {
      return Optional.of("an escape in a lookup").filter(topic -> run.spec().contains("\\\\)"));
    }
    return Optional.ofNullable(repaired.failed() ? whyOnlyJoltFails() : whyResultsDiffer())
        .or(() -> Optional.of("a key or an index past 32 bits").filter(topic -> narrowsNumber()));
  }

  /** Whether a shift cuts some number of the record down to 32 bits. */
  private boolean narrowsNumber() {
    var narrowed = new AtomicBoolean();
    UnaryOperator<Object> watched =
        scalar -> {
          if (!isWide(scalar)) {
            return scalar;
          }
          return new BigDecimal(0) {
            @Override
            public int intValue() {
              narrowed.set(true);
              return 0;
            }
          };
        };
    run.by(new RepairedJolt()::load, watched);
    return is("shift") && narrowed.get();
  }

  private String whyOnlyJoltFails() {
    String error = repaired.error();
    if (is("cardinality") && error.matches(".*cannot be cast to class java.util.Map .*")) {
      return "cardinality on an element or a scalar";
    }
    if (is("cardinality") && error.contains("NullPointer") && run.spec().matches(".*\\*.*\\*.*")) {
      return "cardinality with two patterns";
    }
    if (is("shift") && error.contains("Index -1 out of") && run.spec().contains("\"-1\":")) {
      return "a shift's -1 on an array";
    }
    if (is("modify") && error.endsWith("Should not come here!")) {
      return "a modify's * on a scalar";
    }
    return null;
  }

  private String whyResultsDiffer() {
    if (ours.agreesWith(repaired)) {
      return "copies, and arrays of fixed size";
    }
    if ((is("default") || is("cardinality")) && ours.agreesButForOrder(repaired)) {
      return "order of keys";
    }
    if (is("default") && WITH_AND_WITHOUT_SUFFIX.matcher(run.spec()).find()) {
      return "a default for both a and a[]";
    }
    if (ours.text().replace("1e400", "Infinity").equals(repaired.text())) {
      return "a number past a double, as text";
    }
    if (called(TAKE_INTEGERS, Difference::isWide)) {
      return "a function of a long, or of a number past 32 bits";
    }
    if (called(".*(Sum|Subtract|Double|Round)|avg|divide", Difference::isInfinite)) {
      return "arithmetic past a double";
    }
    if (called("min|max", value -> value.toString().matches("-?\\d+\\.\\d*[1-9]"))) {
      return "min and max of fractions";
    }
    return null;
  }

  /** Whether a function whose name matches was given such a value. */
  private boolean called(String names, Predicate<Object> test) {
    return repairedJolt.calls.stream()
        .anyMatch(call -> call.name().matches(names) && holds(call.arguments(), test));
  }

  private static boolean holds(Object value, Predicate<Object> test) {
    if (value instanceof List<?> elements) {
      return elements.stream().anyMatch(element -> holds(element, test));
    }
    return value != null && test.test(value);
  }

  private static boolean isWide(Object value) {
    return value instanceof Long
        || value instanceof Number number && Math.abs(number.doubleValue()) > Integer.MAX_VALUE;
  }

  private static boolean isInfinite(Object value) {
    return value instanceof Double number && number.isInfinite();
  }

  private boolean is(String operation) {
    return run.spec().startsWith("[{\"operation\":\"" + operation);
  }

  @Override
  public String toString() {
    return "spec   %s%nin     %s%nremold %s%nJOLT   %s%ncopied %s%n"
        .formatted(run.spec(), run.record(), ours, theirs, repaired);
  }
}
