import com.bazaarvoice.jolt.Chainr;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Reads one {@link Run} a line, and counts them by how JOLT's result differs. It fails if a
 * difference has no rule.
 */
final class Judge {
  private static final String UNEXPLAINED = "UNEXPLAINED";
  private static final int MOST_REPORTS = 20;

  /** One operation on one record, with remold's output or error. */
  record Run(String spec, String record, String context, String output, String error) {
    Outcome ours() {
      return error == null ? Outcome.of(() -> Documents.read(output)) : Outcome.failure(error);
    }

    /** Runs a fresh chain on a fresh record, each of whose scalars goes through a converter. */
    @SuppressWarnings("unchecked")
    Outcome by(Loader loader, UnaryOperator<Object> converter) {
      return Outcome.of(
          () -> {
            var values = (Map<String, Object>) Documents.read(context);
            Object input = Documents.copy(Documents.read(record), converter);
            return loader.load(Documents.read(spec)).transform(input, values);
          });
    }
  }

  interface Loader {
    Chainr load(Object spec) throws ReflectiveOperationException;
  }

  private Judge() {}

  public static void main(String[] arguments) throws IOException {
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var counts = new TreeMap<String, Integer>();
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      Run run = Documents.JSON.readValue(line, Run.class);
      Outcome ours = run.ours();
      Outcome theirs = run.by(Chainr::fromSpec, scalar -> scalar);
      if (ours.agreesWith(theirs)) {
        counts.merge(ours.failed() ? "(both fail)" : "(the same result)", 1, Integer::sum);
        continue;
      }
      var difference = new Difference(run, ours, theirs);
      String topic = difference.topic().orElse(UNEXPLAINED);
      if (counts.merge(topic, 1, Integer::sum) <= MOST_REPORTS && topic.equals(UNEXPLAINED)) {
        System.out.println(difference);
      }
    }
    counts.forEach((topic, count) -> System.out.printf("%8d  %s%n", count, topic));
    System.exit(counts.containsKey(UNEXPLAINED) ? 1 : 0);
  }
}
