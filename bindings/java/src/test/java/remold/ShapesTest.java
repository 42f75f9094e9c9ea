package remold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static remold.Cases.MAPPER;
import static remold.TransformTest.assertFails;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import remold.RemoldException.Kind;

/** A recipe that is remembered for one record must suit each other that it is used for. */
class ShapesTest {
  private final Random random = new Random(1);

  /** Few shapes, so that they recur, with keys of one length. */
  private String json(int levels) {
    return switch (random.nextInt(levels == 0 ? 5 : 12)) {
      case 0 -> "null";
      case 1 -> String.valueOf(random.nextBoolean());
      case 2 -> String.valueOf(random.nextInt(1000));
      case 3 -> random.nextInt(1000) + ".5";
      case 4 -> "\"" + "abé".charAt(random.nextInt(3)) + "\"";
      case 5 -> "[" + json(levels - 1) + "]";
      case 6 -> "{\"" + "abé".charAt(random.nextInt(3)) + "\":" + json(levels - 1) + "}";
      case 7 -> "{\"b\":" + json(0) + ",\"a\":" + json(levels - 1) + "}";
      default -> "{\"a\":" + json(levels - 1) + ",\"b\":" + json(0) + "}";
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a': 'x', 'b': 'y'}",
        "{'*': 'n.k_&'}",
        "{'*': {'*': 'all[]'}}",
        "{'a': {'a': 'o.x', 'b': 'p'}, 'b': 'o.y'}",
        "{'a': {'a': 'by.@(1,b)'}}"
      })
  void objectsAgreeWithText(String shift) throws IOException {
    Spec spec = Spec.of(Language.JOLT, shift.replace('\'', '"')).joltOperation("shift");
    try (Transform transform = Transform.compile(spec)) {
      for (int count = 0; count < 5_000; count++) {
        String record = json(2);
        assertEquals(
            MAPPER.readValue(transform.run(record), Object.class),
            transform.apply(MAPPER.readValue(record, Object.class)),
            record);
      }
    }
  }

  @Test
  void eachResultIsNew() {
    Transform wrap = Transform.compile(Language.JMESPATH, "[a]");
    assertNotSame(wrap.apply(Map.of("a", 1)), wrap.apply(Map.of("a", 1)));
  }

  @Test
  void randomnessIsNotRemembered() {
    Transform draw = Transform.compile(Language.JSLT, "[.a, random()]");
    Set<Object> results = new HashSet<>();
    for (int count = 0; count < 5; count++) {
      assertTrue(results.add(draw.apply(Map.of("a", 1))));
    }
  }

  @Test
  void contextsAreToldApart() {
    Transform site = Transform.compile(Language.BRACES, "[{{ global.site }}]");
    for (int number : List.of(1, 1, 2, 2, 1)) {
      Context context = Context.of(Map.of("global", Map.of("site", number)));
      assertEquals(List.of(number), site.apply(Map.of(), context));
    }
  }

  @Test
  void errorsQuoteTheRecord() {
    Transform loop = Transform.compile(Language.JSLT, "[for (.a) .]");
    assertEquals(
        assertFails(Kind.INVALID_TYPE, () -> loop.run("{\"a\": \"oar\"}")).reason(),
        assertFails(Kind.INVALID_TYPE, () -> loop.apply(Map.of("a", "oar"))).reason());
  }
}
