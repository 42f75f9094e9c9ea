package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static remold.TransformTest.assertFails;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import remold.RemoldException.Kind;

/** The conversions between objects and JSON, held to Jackson's. */
class ObjectsTest {
  private static final Transform IDENTITY = Transform.compile(Language.JMESPATH, "@");

  private final Random random = new Random(1);

  private String digits(int most) {
    var digits = new StringBuilder().append(random.nextInt(1, 10));
    random.ints(random.nextInt(most), 0, 10).forEach(digits::append);
    return digits.toString();
  }

  @Test
  void numbersAreReadAsJacksonReadsThem() throws IOException {
    var json = new StringBuilder("[0,-0,-0.0,1E2,1e+2,1e-400,2147483647,2147483648,-2147483648,");
    json.append("9223372036854775807,9223372036854775808,-9223372036854775808");
    for (int count = 0; count < 20_000; count++) {
      json.append(random.nextBoolean() ? "," : ",-");
      json.append(random.nextInt(9) == 0 ? "0" : digits(random.nextBoolean() ? 8 : 22));
      json.append(random.nextBoolean() ? "" : "." + "0".repeat(random.nextInt(3)) + digits(12));
      json.append(random.nextInt(9) == 0 ? "e" + random.nextInt(-99, 99) : "");
    }
    byte[] text = json.append(']').toString().getBytes(UTF_8);
    assertEquals(Cases.MAPPER.readValue(text, Object.class), JsonReader.parse(text));
  }

  @Test
  void numbersAreSpelledAsJavaSpellsThem() {
    List<Number> numbers = new ArrayList<>(List.of(0, -0.0, 1e7, 1e-3, 0.1f, (short) -4, (byte) 9));
    numbers.addAll(List.of(Long.MIN_VALUE, Long.MAX_VALUE, new BigDecimal("1.10")));
    for (int count = 0; count < 20_000; count++) {
      long whole = random.nextLong() >> random.nextInt(64);
      numbers.addAll(List.of(whole, whole / Math.pow(10, random.nextInt(9))));
    }
    for (Number number : numbers) {
      assertEquals(number.toString(), new String(JsonWriter.toBytes(number), UTF_8));
    }
  }

  @Test
  void everyCharacterSurvivesInKeysAndValues() throws IOException {
    Map<String, Object> record = new HashMap<>();
    for (int codePoint = 0; codePoint <= 0x10FFFF; codePoint += codePoint < 0x10100 ? 1 : 255) {
      record.put("k" + Character.toString(codePoint), Character.toString(codePoint) + "v");
    }
    record.put("long".repeat(40), "\\\"");
    assertEquals(record, IDENTITY.apply(record));
    String escapes = "[\"\\b\\f\\n\\r\\t\\/\\u00E9\"]";
    assertEquals(
        Cases.MAPPER.readValue(escapes, Object.class), JsonReader.parse(escapes.getBytes(UTF_8)));
  }

  @Test
  void whatIsNotJsonIsRefusedOnlyIfTheSpecCanReadIt() {
    assertEquals(List.of(1), IDENTITY.apply(Set.of(1L)));
    Transform member = Transform.compile(Language.JMESPATH, "a.b");
    for (Object foreign : List.of(new byte[1], Double.NaN, Map.of(1, 2), new Object())) {
      assertFails(Kind.MALFORMED, () -> IDENTITY.apply(List.of(foreign)));
      assertEquals(7, member.apply(Map.of("a", Map.of("b", 7, "c", foreign))));
    }
    List<Object> loop = new ArrayList<>();
    loop.add(loop);
    assertFails(Kind.LIMIT, () -> IDENTITY.apply(loop));
    assertFails(Kind.LIMIT, () -> IDENTITY.apply(new BigDecimal("7".repeat(1001))));
  }
}
