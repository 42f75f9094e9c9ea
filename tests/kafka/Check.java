import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Assertions, and waits that are long enough for a busy machine. */
final class Check {
  static final Duration PATIENCE = Duration.ofMinutes(4);

  private Check() {}

  static void that(String claim, boolean holds) {
    if (!holds) {
      throw new AssertionError("not true: " + claim);
    }
  }

  static void equal(String subject, Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError(
          "%s:%n  expected %.2000s%n  but found %.2000s".formatted(subject, expected, actual));
    }
  }

  static void eventually(String claim, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      that("in time, " + claim, Instant.now().isBefore(deadline));
      Thread.sleep(100);
    }
  }
}
