package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static remold.ThreadsTest.onThreads;

import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Native code that overflows a stack kills the JVM. */
class StacksTest {
  private static final Transform PARSE = Transform.compile(Language.JSLT, "from-json(.)");

  @Test
  void theDeepestRecordRunsOnSmallStacks() throws Exception {
    String deepest = "{\"a\":[".repeat(500) + "]}".repeat(500);
    String recursion =
        "def walk(v) if (is-array($v)) [for ($v) walk(.)] else {for ($v) .key: walk(.value)}";
    IntConsumer run =
        thread -> {
          Transform identity = Transform.compile(Language.JMESPATH, "@");
          Object tree = PARSE.apply(deepest);
          assertEquals(deepest, new String(JsonWriter.toBytes(tree), UTF_8));
          assertEquals(deepest, identity.run(deepest, Context.parse(deepest)));
          Transform sort = Transform.compile(Language.JOLT, "[{\"operation\": \"sort\"}]");
          assertEquals(deepest, sort.run(deepest));
          assertEquals(deepest, new String(JsonWriter.toBytes(sort.apply(tree)), UTF_8));
          Transform walk = Transform.compile(Language.JSLT, recursion + " size(walk(.a))");
          assertEquals("1", walk.run(deepest));
          assertThrows(RemoldException.class, () -> identity.run("[" + deepest + "]"));
        };
    onThreads(1, run, () -> {});
  }

  @Test
  void theDeepestSpecsCompileOnSmallStacks() throws Exception {
    Map<Language, IntFunction<String>> nested =
        Map.of(
            Language.JOLT,
            depth ->
                "{\"operation\": \"shift\", \"spec\": "
                    + nest("{\"*\":", "\"b\"", "}", depth)
                    + "}",
            Language.JMESPATH,
            depth -> nest("[not_null(", "a", ")]", depth),
            Language.JSLT,
            depth -> nest("{\"k\": if (.a) ", ".a", "}", depth),
            Language.BRACES,
            depth -> "[{{ " + nest("TRIM(", "message.b", ")", depth) + " }}]");
    onThreads(1, thread -> nested.forEach(StacksTest::runDeepest), () -> {});
  }

  private static String nest(String open, String core, String close, int depth) {
    return open.repeat(depth) + core + close.repeat(depth);
  }

  /** Finds the deepest spec that is accepted by bisection, and runs each on the way. */
  private static void runDeepest(Language language, IntFunction<String> spec) {
    int accepted = 0;
    for (int refused = 4096; refused - accepted > 1; ) {
      int depth = (accepted + refused) / 2;
      try (Transform transform = Transform.compile(language, spec.apply(depth))) {
        String record = "{\"b\":\"x\",\"a\":" + nest("{\"a\":", "1", "}", depth) + "}";
        Object parsed = PARSE.apply(record);
        assertEquals(
            transform.run(record), new String(JsonWriter.toBytes(transform.apply(parsed)), UTF_8));
        accepted = depth;
      } catch (RemoldException error) {
        assertTrue(error.reason().matches(".*(nest|deep).*"), error.reason());
        refused = depth;
      }
    }
    assertTrue(accepted >= 16, language + " nests only " + accepted);
  }
}
