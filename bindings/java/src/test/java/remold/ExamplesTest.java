package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static remold.Cases.MAPPER;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples, which cover the languages, as text, as bytes and as objects. */
class ExamplesTest {
  static List<Path> specs() throws IOException {
    return Cases.examples(
        "*.{jmespath,jslt,braces*,jolt.json,pipeline.json,columns.json,transformer.json}");
  }

  @ParameterizedTest
  @MethodSource("specs")
  void givesTheExpectedOutput(Path file) throws IOException {
    JsonNode cases = MAPPER.readTree(Cases.beside(file, ".cases.json").toFile());
    Spec spec = Spec.file(file);
    Context context = Context.NONE;
    for (var flags = cases.path("flags").elements(); flags.hasNext(); ) {
      String flag = flags.next().asText();
      String value = flags.next().asText();
      switch (flag) {
        case "--context" -> context = Context.parse(Files.readString(file.resolveSibling(value)));
        case "--jolt-append" -> spec = spec.joltAppendPerMatch();
        default -> throw new AssertionError(flag);
      }
    }
    try (Transform transform = Transform.compile(spec)) {
      for (JsonNode each : cases.get("cases")) {
        check(transform, context, each);
      }
    }
  }

  private static void check(Transform transform, Context context, JsonNode test)
      throws IOException {
    String input = test.get("input").toPrettyString();
    Object expected =
        MAPPER.convertValue(
            test.has("output") ? List.of(test.get("output")) : test.get("outputs"), Object.class);
    String text = transform.run(input, context);
    assertEquals(expected, MAPPER.readValue("[" + text.replace('\n', ',') + "]", Object.class));
    assertEquals(text, new String(transform.run(input.getBytes(UTF_8), context), UTF_8));
    assertEquals(expected, transform.applyAll(MAPPER.readValue(input, Object.class), context));
  }
}
