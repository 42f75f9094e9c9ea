package remold.connect.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import remold.connect.TransformValue;

/** In a package of its own, so that the plugin's is defined by its jar, with a version. */
class TransformValueTest {
  private static final String RENAME = "[{\"operation\": \"shift\", \"spec\": {\"a\": \"b\"}}]";
  private static final List<Object> FORMS =
      List.of("{\"a\": [1, 2]}".getBytes(UTF_8), "{\"a\": [1, 2]}", Map.of("a", List.of(1L, 2L)));

  private final TransformValue<SinkRecord> transformation = new TransformValue<>();

  @AfterEach
  void close() {
    transformation.close();
  }

  private static SinkRecord record(Schema schema, Object value) {
    return new SinkRecord(
        "trips", 3, Schema.STRING_SCHEMA, "key", schema, value, 70, 99L, TimestampType.CREATE_TIME);
  }

  private Object apply(Object value) {
    return transformation.apply(record(null, value)).value();
  }

  private String failure(Schema schema, Object value) {
    var error =
        assertThrows(DataException.class, () -> transformation.apply(record(schema, value)));
    assertNull(error.getCause());
    return error.getMessage();
  }

  /** As a worker does it: under a prefix, within the connector's own definition. */
  private String validate(Map<String, String> settings) {
    var connector = new ConfigDef();
    connector.embed("transforms.r.", "Transforms", 0, transformation.config());
    Map<String, String> prefixed = new HashMap<>();
    settings.forEach((key, value) -> prefixed.put("transforms.r." + key, value));
    return String.join(
        "\n",
        connector.validate(prefixed).stream().flatMap(it -> it.errorMessages().stream()).toList());
  }

  private void assertRefused(String expected, Map<String, String> settings) {
    assertTrue(validate(settings).contains(expected), validate(settings));
    assertThrows(ConfigException.class, () -> transformation.configure(settings));
  }

  @Test
  void valuesKeepTheirForm() {
    transformation.configure(Map.of("spec", RENAME));
    byte[] expected = "{\"b\":[1,2]}".getBytes(UTF_8);
    assertArrayEquals(expected, (byte[]) apply(FORMS.get(0)));
    assertArrayEquals(expected, (byte[]) apply(ByteBuffer.wrap((byte[]) FORMS.get(0))));
    assertEquals("{\"b\":[1,2]}", apply(FORMS.get(1)));
    assertEquals(Map.of("b", List.of(1L, 2L)), apply(FORMS.get(2)));
  }

  @Test
  void allButTheValueIsKept() {
    transformation.configure(Map.of("spec", RENAME));
    SinkRecord before = record(Schema.STRING_SCHEMA, "{\"a\": 1}");
    SinkRecord expected = record(Schema.STRING_SCHEMA, "{\"b\":1}");
    before.headers().addString("trace", "t1");
    expected.headers().addString("trace", "t1");
    assertEquals(expected, transformation.apply(before));
  }

  @Test
  void tombstonesPassButAreNeverMade() {
    transformation.configure(Map.of("spec", RENAME));
    SinkRecord tombstone = record(null, null);
    assertSame(tombstone, transformation.apply(tombstone));
    assertEquals("null", apply("{}"));
    assertTrue(failure(null, Map.of()).contains("tombstone"));
  }

  @Test
  void filteredRecordsAreDropped() {
    transformation.configure(
        Map.of("language", "pipeline", "spec", "{\"steps\": [{\"filter\": \"keep\"}]}"));
    FORMS.forEach(value -> assertNull(transformation.apply(record(null, value))));
  }

  @Test
  void splitRecordsFail() {
    transformation.configure(
        Map.of("language", "pipeline", "spec", "{\"steps\": [{\"split\": \"a\"}]}"));
    FORMS.forEach(value -> assertTrue(failure(null, value).contains("split")));
  }

  @Test
  void failuresGiveKindAndPlaceButNoPayload() {
    transformation.configure(
        Map.of("language", "jslt", "spec", "0 +\n number(.card)", "max.record.bytes", "40"));
    assertEquals(
        "remold failed with INVALID_VALUE at spec:2:2", failure(null, Map.of("card", "x4")));
    assertEquals("remold failed with MALFORMED at byte 9", failure(null, "{\"card\": x4}"));
    assertEquals("remold failed with LIMIT at byte 0", failure(null, "4".repeat(41)));
    Schema struct = SchemaBuilder.struct().field("card", Schema.STRING_SCHEMA).build();
    assertTrue(failure(struct, new Struct(struct).put("card", "x4")).endsWith("a STRUCT schema"));
    assertEquals(4, apply(Map.of("card", "4")));
  }

  @Test
  void specsComeFromFilesAndReadContext(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("tag.braces"), "{\"site\": {{ global.site }}}");
    Path pipeline = folder.resolve("all.pipeline.json");
    Files.writeString(pipeline, "{\"steps\": [{\"file\": \"tag.braces\"}]}");
    var settings =
        Map.of("spec.file", pipeline.toString(), "context", "{\"global\": {\"site\": 7}}");
    assertEquals("", validate(settings));
    transformation.configure(settings);
    assertEquals("{\"site\":7}", apply("{}"));
  }

  @Test
  void badSettingsFailValidation(@TempDir Path folder) throws IOException {
    assertRefused("did you mean `length`?", Map.of("language", "jmespath", "spec", "lenght(a)"));
    assertRefused("Set one of", Map.of());
    assertRefused("Set one of", Map.of("spec", RENAME, "spec.file", "a.jolt.json"));
    assertRefused("must be one of", Map.of("spec", RENAME, "language", "xslt"));
    assertRefused("must be positive", Map.of("spec", RENAME, "max.steps", "0"));
    assertRefused("cannot be read", Map.of("spec.file", folder.resolve("a.jslt").toString()));
  }

  @Test
  void validationShowsNoSecret(@TempDir Path folder) throws IOException {
    Path secret = Files.writeString(folder.resolve("worker.properties"), "password=hunter2");
    String step = "{\"steps\": [{\"file\": \"" + secret + "\", \"lang\": \"jolt\"}]}";
    for (var settings :
        List.of(
            Map.of("spec.file", secret.toString(), "language", "jolt"),
            Map.of("spec", step, "language", "pipeline"),
            Map.of("spec", RENAME, "context", "{\"account\": hunter2}"))) {
      String errors = validate(settings);
      assertFalse(errors.isEmpty() || errors.contains("hunter2"), errors);
    }
  }

  @Test
  void serviceLoaderFindsItWithVersion() {
    var found = ServiceLoader.load(Transformation.class).findFirst().orElseThrow();
    assertTrue(((TransformValue<?>) found).version().matches("\\d+\\.\\d+\\.\\d+"));
  }
}
