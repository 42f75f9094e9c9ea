import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import remold.Batch;
import remold.Chainr;
import remold.Language;
import remold.Transform;

/** Runs one JOLT spec on text, on a batch of lines, and on maps. */
public final class Berths {
  private Berths() {}

  /** Prints what expected.txt holds. */
  public static void main(String[] arguments) {
    String spec =
        """
        [{"operation": "shift", "spec": {"ship": {"name": "vessel"}, "berth": "at"}}]
        """;
    try (Transform transform = Transform.compile(Language.JOLT, spec)) {
      System.out.println(transform.run("{\"ship\": {\"name\": \"Tern\"}, \"berth\": 4}"));

      Batch batch =
          transform.runBatch("{\"berth\": 1}\n{\"berth\"\n{\"berth\": 3}".getBytes(UTF_8));
      System.out.print(new String(batch.output(), UTF_8));
      batch.failures().forEach((line, error) -> System.out.println(line + ": " + error.kind()));
    }

    Object parsedSpec = List.of(Map.of("operation", "shift", "spec", Map.of("berth", "at")));
    try (Chainr chainr = Chainr.fromSpec(parsedSpec)) {
      System.out.println(chainr.transform(Map.of("berth", 9)));
    }
  }
}
