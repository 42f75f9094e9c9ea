import java.util.Objects;
import java.util.concurrent.Callable;

/** A result with its text as Jackson prints it, so that spelling does not count; or an error. */
record Outcome(Object value, String text, String error) {
  static Outcome of(Callable<Object> work) {
    try {
      Object value = work.call();
      return new Outcome(value, Documents.JSON.writeValueAsString(value), "");
    } catch (Exception | StackOverflowError | OutOfMemoryError error) {
      Throwable cause = error;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return failure(cause.toString());
    }
  }

  static Outcome failure(String error) {
    return new Outcome(null, null, error);
  }

  boolean failed() {
    return text == null;
  }

  /** Any two failures agree. */
  boolean agreesWith(Outcome other) {
    return Objects.equals(text, other.text);
  }

  boolean agreesButForOrder(Outcome other) {
    return failed() == other.failed() && Objects.equals(value, other.value);
  }

  @Override
  public String toString() {
    return failed() ? "! " + error.lines().findFirst().orElse("") : text;
  }
}
