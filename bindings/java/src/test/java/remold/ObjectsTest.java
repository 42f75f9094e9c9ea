package remold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static remold.TransformTest.assertFails;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import remold.RemoldException.Kind;

/** The conversions between objects and JSON, held to Jackson's. */
class ObjectsTest {
  private static final Transform IDENTITY = Transform.compile(Language.JMESPATH, "@");
  private static final Transform PARSE = Transform.compile(Language.JSLT, "from-json(.)");
  private static final Transform PRINT = Transform.compile(Language.JMESPATH, "to_string(@)");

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
    String text = json.append(']').toString();
    assertEquals(Cases.MAPPER.readValue(text, Object.class), PARSE.apply(text));
  }

  @Test
  void numbersKeepJavasSpellingAndTheirClass() {
    List<Number> numbers = new ArrayList<>(List.of(0, -0.0, 1e7, 1e-3, 0.1f, (short) -4, (byte) 9));
    numbers.addAll(List.of(Long.MIN_VALUE, Long.MAX_VALUE, new BigDecimal("1.10")));
    for (int count = 0; count < 20_000; count++) {
      long whole = random.nextLong() >> random.nextInt(64);
      numbers.addAll(List.of(whole, whole / Math.pow(10, random.nextInt(9))));
    }
    for (Number number : numbers) {
      assertEquals(number.toString(), PRINT.apply(number));
      assertEquals(number, IDENTITY.apply(number));
    }
  }

  @Test
  void everyCharacterSurvivesInKeysAndValues() throws IOException {
    Map<String, String> record = new HashMap<>(Map.of("long".repeat(40), "\\\""));
    IntStream.iterate(0, point -> point <= 0x10FFFF, point -> point + (point < 0x10100 ? 1 : 255))
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .mapToObj(Character::toString)
        .forEach(character -> record.put("k" + character, character + "v"));
    String text = (String) PRINT.apply(record);
    assertEquals(record, Cases.MAPPER.readValue(text, Object.class));
    assertEquals(record, Cases.MAPPER.readValue(JsonWriter.toBytes(record), Object.class));
    assertEquals(record, PARSE.apply(text));
    assertEquals(record, PARSE.apply(text));

    String half = Character.toString(0xD83D);
    assertEquals(half, IDENTITY.apply(half));
    assertEquals("[\"" + Character.toString(0xFFFD) + "\"]", PRINT.apply(List.of(half)));
  }

  @Test
  void whatIsOnlyMovedIsSharedAndNotVisited() {
    Set<Object> cargo = Set.of(new Object());
    String name = "Fulmar";
    Transform move = Transform.compile(Language.JMESPATH, "[ship.cargo, ship.name]");
    var moved = (List<?>) move.apply(Map.of("ship", Map.of("cargo", cargo, "name", name)));
    assertSame(cargo, moved.get(0));
    assertSame(name, moved.get(1));
  }

  @Test
  void firstEntriesAndNamedMembersAreReadTogether() {
    Transform both = Transform.compile(Language.JMESPATH, "[a && a.y, a.z, b[1], length(c)]");
    Map<String, Object> members = new TreeMap<>(Map.of("x", 1, "y", 2));
    var record = Map.of("a", members, "b", List.of(3, 4, new Object()), "c", Set.of(5, 6));
    assertEquals(Arrays.asList(2, null, 4, 2), both.apply(record));
  }

  @Test
  void keysStayRightAfterTheMakingOfOneResultFails() {
    Transform parse = Transform.compile(Language.JSLT, "from-json(.)");
    String record = "[{\"a\": 1}, " + "7".repeat(1001) + ", {\"b\": 2}]";
    assertFails(Kind.LIMIT, () -> parse.apply(record));
    assertEquals(Map.of("c", 3, "b", 2, "a", 1), parse.apply("{\"c\": 3, \"b\": 2, \"a\": 1}"));
  }

  @Test
  void whatIsNotJsonIsRefusedOnlyIfTheSpecReadsIt() {
    Transform member = Transform.compile(Language.JMESPATH, "a.b");
    for (Object foreign : List.of(new byte[1], Double.NaN, Map.of(1, 2), new Object())) {
      assertFails(Kind.MALFORMED, () -> PRINT.apply(List.of(foreign)));
      assertFails(Kind.MALFORMED, () -> Context.of(Map.of("a", foreign)));
      assertEquals(7, member.apply(Map.of("a", Map.of("b", 7, "c", foreign))));
    }
    List<Object> loop = new ArrayList<>();
    loop.addAll(List.of(loop, loop));
    assertFails(Kind.LIMIT, () -> PRINT.apply(loop));
    assertFails(Kind.LIMIT, () -> Context.of(Map.of("a", loop)));
  }
}
