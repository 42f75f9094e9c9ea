package remold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static remold.Cases.MAPPER;

import com.fasterxml.jackson.core.type.TypeReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs JOLT 0.1.8 beside the adapter. Equal maps have equal types of numbers too. */
class ChainrTest {
  /** What marks a case that uses something that JOLT 0.1.8 lacks. */
  private static final List<String> ADDITIONS = List.of("a#b|", "=multiply", "=uuid", "HALF_EVEN");

  static List<Cases.Jolt> cases() throws IOException {
    List<Cases.Jolt> cases = new ArrayList<>();
    for (String file : List.of("shift.cases", "edits.cases", "modify.cases")) {
      cases.addAll(Cases.jolt(file));
    }
    for (Path spec : Cases.examples("*.jolt.json")) {
      for (String record : Files.readAllLines(Cases.beside(spec, ".jsonl"))) {
        cases.add(new Cases.Jolt(spec.toString(), Files.readString(spec), record, "null"));
      }
    }
    cases.removeIf(test -> ADDITIONS.stream().anyMatch((test.chain() + test.input())::contains));
    assertTrue(cases.size() > 50);
    return cases;
  }

  private static Object parse(String json) throws IOException {
    return MAPPER.readValue(json, Object.class);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void agreesWithJolt(Cases.Jolt test) throws IOException {
    Map<String, Object> context = MAPPER.readValue(test.context(), new TypeReference<>() {});
    var jolt = com.bazaarvoice.jolt.Chainr.fromSpec(parse(test.chain()));
    Object expected = jolt.transform(parse(test.input()), context);
    try (Chainr chainr = Chainr.fromSpec(parse(test.chain()))) {
      Object input = parse(test.input());
      // By the third call, the keys are known, and so may the shape be.
      for (int call = 0; call < 3; call++) {
        assertEquals(expected, chainr.transform(input, context), test.name());
      }
      assertEquals(parse(test.input()), input);
    }
  }

  @Test
  void recordsThatBreakTheOptimizersAssumptionsAgreeToo() throws IOException {
    String spec =
        """
        [{"operation": "shift", "spec": {"a": "o.x", "b": "p", "c": "o.y"}},
         {"operation": "remove", "spec": {"p": {"k": ""}}}]
        """;
    var jolt = com.bazaarvoice.jolt.Chainr.fromSpec(parse(spec));
    try (Chainr chainr = Chainr.fromSpec(parse(spec))) {
      for (int call = 0; call < 80; call++) {
        String first = call % 40 == 0 ? "\"a\": [1], " : "";
        String record = "{" + first + "\"b\": {\"k\": 2, \"m\": [3]}, \"c\": {\"n\": [4.5]}}";
        assertEquals(jolt.transform(parse(record)), chainr.transform(parse(record)));
      }
    }
  }

  @Test
  void resultsAreOrderedAndMutable() throws IOException {
    String spec = "[{\"operation\": \"shift\", \"spec\": {\"*\": \"&[]\"}}]";
    try (Chainr chainr = Chainr.fromSpec(parse(spec))) {
      var result = (LinkedHashMap<?, ?>) chainr.transform(parse("{\"z\": 1, \"a\": 2, \"m\": 3}"));
      assertEquals("{z=[1], a=[2], m=[3]}", result.toString());
      assertEquals(ArrayList.class, result.get("a").getClass());
    }
  }
}
