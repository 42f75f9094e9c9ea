package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import remold.RemoldException.Kind;

class TransformTest {
  private static final Transform MEMBER = Transform.compile(Language.JMESPATH, "a");

  static RemoldException assertFails(Kind kind, Executable call) {
    RemoldException error = assertThrows(RemoldException.class, call);
    assertEquals(kind, error.kind(), error.getMessage());
    return error;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void everyLanguageIsKnownToTheLibrary() {
    for (Language language : Language.values()) {
      assertEquals(language, Language.named(language.toString()));
      var error = assertFails(Kind.SPEC, () -> Transform.compile(language, "{{ ("));
      assertEquals("spec", error.spec());
    }
  }

  @Test
  void specErrorsAndWarningsCarryTheirPlace() {
    Spec spec = Spec.of(Language.JMESPATH, "[a,\n '🚢', lenght(b)]").named("größe🚢");
    var error = assertFails(Kind.SPEC, () -> Transform.compile(spec));
    assertEquals(List.of("größe🚢", 2, 7), List.of(error.spec(), error.line(), error.column()));
    assertTrue(error.getMessage().contains("did you mean `length`?"));
    assertFalse(error.reason().contains("\n"));

    Spec shift = Spec.of(Language.JOLT, "{\"*\": {\"a\": \"r[].a\", \"b\": \"r[].b\"}}");
    shift = shift.joltOperation("shift");
    assertTrue(Transform.compile(shift).warnings().get(0).startsWith("warning"));
    Transform perMatch = Transform.compile(shift.joltAppendPerMatch());
    assertEquals("{\"r\":[{\"a\":1,\"b\":2}]}", perMatch.run("[{\"a\": 1, \"b\": 2}]"));
  }

  @Test
  void recordErrorsLeaveTheTransformReady() {
    Transform sum = Transform.compile(Language.JMESPATH, "[sum(a)]");
    var malformed = assertFails(Kind.MALFORMED, () -> sum.run("{\"é\": ?}"));
    assertEquals(7, malformed.offset());
    assertNull(malformed.spec());
    assertFails(Kind.MALFORMED, () -> sum.run(new byte[0]));
    assertFails(Kind.MALFORMED, () -> sum.run(new byte[] {'"', (byte) 0xFF, '"'}));
    assertEquals(1, assertFails(Kind.INVALID_TYPE, () -> sum.run("{\"a\": 1}")).line());
    assertThrows(IndexOutOfBoundsException.class, () -> sum.run(new byte[4], 2, 3, Context.NONE));
    assertThrows(NullPointerException.class, () -> sum.run("{}", null));
    assertArrayEquals(bytes("[3]"), sum.run(bytes("?{\"a\": [1, 2]}?"), 1, 13, Context.NONE));
  }

  @Test
  void limitsApply() {
    Spec spec = Spec.of(Language.JSLT, "[for (.) [., .]]");
    String record = "[" + "1,".repeat(50_000) + "1]";
    assertEquals(300_007, Transform.compile(spec).run(record).length());
    for (TransformBuilder builder :
        List.of(
            Transform.builder(spec).maxRecordBytes(100),
            Transform.builder(spec).maxMemoryBytes(100_000),
            Transform.builder(spec).maxSteps(100))) {
      assertFails(Kind.LIMIT, () -> builder.compile().run(record));
      assertEquals("[[1,1]]", builder.compile().run("[1]"));
    }
    assertFails(Kind.SPEC, () -> Transform.builder(spec).maxSpecBytes(5).compile());
    assertThrows(IllegalArgumentException.class, () -> Transform.builder(spec).maxSteps(-1));
  }

  @Test
  void contextLastsOneCallAndKeepsItsSecret() {
    Transform site = Transform.compile(Language.BRACES, "[{{ global.site }}]");
    Context first = Context.parse("{\"global\": {\"site\": 1}}");
    Context second = Context.of(Map.of("global", Map.of("site", 2)));
    assertEquals("[1]", site.run("{}", first));
    assertEquals("[2]", site.run("{}", second));
    assertFails(Kind.INVALID_VALUE, () -> site.run("{}"));
    assertEquals(1, assertFails(Kind.MALFORMED, () -> Context.parse("{?")).offset());
    assertFails(Kind.MALFORMED, () -> Context.parse(""));

    Transform secret = Transform.compile(Language.BRACES, "[{{ TOINT(account.key) }}]");
    Context account = Context.of(Map.of("account", Map.of("key", "hunter2")));
    var error = assertThrows(RemoldException.class, () -> secret.run("{}", account));
    assertFalse(error.getMessage().contains("hunter2"));
  }

  @Test
  void onlyFilesNameOtherFiles(@TempDir Path folder) throws IOException {
    Path module = Files.writeString(folder.resolve("twice.jslt"), "def twice(n) $n * 2");
    String program = "import \"" + module + "\" as m\nm:twice(.a)";
    Spec file = Spec.file(Files.writeString(folder.resolve("main.jslt"), program));
    Spec text = Spec.of(Language.JSLT, program);
    assertEquals("8", Transform.compile(file).run("{\"a\": 4}"));
    assertFails(Kind.SPEC, () -> Transform.compile(text));
    assertFails(Kind.SPEC, () -> Transform.builder(file).then(text).compile());

    Path unnamed = Files.writeString(folder.resolve("query.txt"), "[@]");
    assertFails(Kind.SPEC, () -> Transform.compile(Spec.file(unnamed)));
    Spec wrap = Spec.file(Language.JMESPATH, unnamed);
    assertEquals("[8]", Transform.builder(file).then(wrap).compile().run("{\"a\": 4}"));

    Spec size = Spec.of(Language.BRACES, "[{{ FILESIZE(\"query.txt\") }}]");
    assertFails(Kind.SPEC, () -> Transform.compile(size));
    assertEquals("[3]", Transform.builder(size).filesDirectory(folder).compile().run("{}"));
  }

  @Test
  void whatCannotBeRunIsRefusedAtOnce() throws IOException {
    for (String name : List.of("campuses/estate.pipeline.json", "bike-trips/load.lat.json")) {
      Spec spec = Spec.file(Cases.EXAMPLES.resolve(name));
      var error = assertFails(Kind.SPEC, () -> Transform.compile(spec));
      assertTrue(error.reason().contains("table"), error.reason());
    }
  }

  @Test
  void filtersGiveNothingAndSplitsGiveLines() {
    Transform split = Transform.compile(Language.PIPELINE, "{\"steps\": [{\"split\": \"@\"}]}");
    assertEquals("", split.run("[]"));
    assertEquals("1\n{}\n2", split.run("[1, {}, 2]"));
    assertEquals(List.of(), split.applyAll(List.of(), Context.NONE));
    assertEquals(List.of(1, Map.of(), 2), split.applyAll(List.of(1, Map.of(), 2), Context.NONE));
    assertThrows(IllegalStateException.class, () -> split.apply(List.of()));
  }

  @Test
  void stringsAreRealUnicode() {
    Transform size = Transform.compile(Language.JMESPATH, "[length(a), a == '🚢', '🚢\0']");
    assertEquals("[1,true,\"🚢\\u0000\"]", size.run("{\"a\": \"🚢\"}"));
    assertFails(Kind.MALFORMED, () -> MEMBER.run("{\"a\": \"\0\"}"));

    String high = Character.toString(0xD83D);
    String low = Character.toString(0xDEA2);
    assertEquals("\"\\udea2\\ud83d\"", MEMBER.run("{\"a\": \"" + low + high + "\"}"));
    assertEquals("\"\\\\\\ud83d\"", MEMBER.run("{\"a\": \"\\\\" + high + "\"}"));
    assertFails(Kind.MALFORMED, () -> MEMBER.run("{\"a\": \"\\" + high + "\"}"));
    assertFails(Kind.MALFORMED, () -> MEMBER.run("{}" + high));
    assertThrows(IllegalArgumentException.class, () -> Spec.of(Language.JMESPATH, high));

    // Wherever the text is cut into pieces, one of these has a pair across the cut.
    for (String start : List.of("\"", "\"é")) {
      String ships = start + "🚢".repeat(10_000) + "\"";
      assertEquals(ships, MEMBER.run("{\"a\":" + ships + "}"));
    }
  }

  @Test
  void buffersAreReadAndWrittenBetweenPositionAndLimit() {
    for (ByteBuffer source : List.of(ByteBuffer.allocate(20), ByteBuffer.allocateDirect(20))) {
      for (ByteBuffer whole : List.of(ByteBuffer.allocate(9), ByteBuffer.allocateDirect(9))) {
        source.clear().put(bytes("??{\"a\":[7,8]}??"));
        ByteBuffer record = source.slice(1, 19).asReadOnlyBuffer().position(1).limit(12);
        ByteBuffer output = whole.slice(1, 8).position(2).limit(6);
        var small = assertThrows(OutputOverflowException.class, () -> MEMBER.run(record, output));
        assertEquals(5, small.needed());
        assertThrows(
            ReadOnlyBufferException.class, () -> MEMBER.run(record, output.asReadOnlyBuffer()));
        assertThrows(IllegalArgumentException.class, () -> MEMBER.run(output, output));
        assertEquals(List.of(1, 2), List.of(record.position(), output.position()));
        assertEquals(ByteBuffer.allocate(9), whole);

        assertEquals(5, MEMBER.run(record, output.limit(7)));
        assertEquals(List.of(12, 7), List.of(record.position(), output.position()));
        assertEquals(ByteBuffer.wrap(bytes("\0\0\0[7,8]\0")), whole);
      }
    }
  }

  @Test
  void recordsOfAnySizeFollowEachOther() {
    for (int size : new int[] {0, 1, 100, 70_000, 3, 40_000_000, 5, 1_000_000}) {
      String string = "\"" + "x".repeat(size) + "\"";
      assertArrayEquals(bytes(string), MEMBER.run(bytes("{\"a\":" + string + "}")));
    }
  }

  @Test
  void batchesListTheLinesThatFail() {
    var lines = new StringBuilder();
    var expected = new StringBuilder();
    List<Integer> bad = List.of(1, 2, 9_000, 19_999);
    for (int line = 1; line < 20_000; line++) {
      lines.append(bad.contains(line) ? "{" : line % 7 == 0 ? " " : "{\"a\":" + line + "}");
      lines.append(line % 2 == 0 ? "\r\n" : "\n");
      expected.append(bad.contains(line) || line % 7 == 0 ? "" : line + "\n");
    }
    Batch batch = MEMBER.runBatch(bytes(lines + "{\"a\":0}"));
    assertEquals(expected + "0\n", new String(batch.output(), UTF_8));
    assertEquals(bad, List.copyOf(batch.failures().keySet()));
    assertEquals(Kind.MALFORMED, batch.failures().get(9_000).kind());
    assertEquals(0, MEMBER.runBatch(new byte[0]).output().length);
  }
}
