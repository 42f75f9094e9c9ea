package remold;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One step of a transform: a text, and how to read it. Immutable. */
public final class Spec {
  /** As {@code compile.rs} reads them. */
  final Map<String, Object> fields;

  private Spec(Map<String, Object> fields) {
    this.fields = fields;
  }

  /** A spec that can read no file. */
  public static Spec of(Language language, String text) {
    return new Spec(Map.of()).with("language", language.toString()).named("spec").withText(text);
  }

  /**
   * Reads a spec whose name tells its language, as {@code orders.jolt.json} does. If all of a
   * transform's specs are files, their steps and imports may name any other file.
   */
  public static Spec file(Path path) throws IOException {
    Spec spec = new Spec(Map.of("isFile", true));
    return spec.named(path.toString()).withText(Files.readString(path));
  }

  /** Like {@link #file(Path)}, for a file of any name. */
  public static Spec file(Language language, Path path) throws IOException {
    return file(path).with("language", language.toString());
  }

  /** What errors call it. The paths in a file's spec are relative to its name. */
  public Spec named(String name) {
    return with("name", wellFormed(name));
  }

  /** Reads the text as the bare spec of one JOLT operation, as NiFi and Camel keep them. */
  public Spec joltOperation(String operation) {
    return with("joltOperation", wellFormed(operation));
  }

  /** Makes a shift's writes under one wildcard match share the element that {@code []} adds. */
  public Spec joltAppendPerMatch() {
    return with("appendsPerMatch", true);
  }

  /** Chooses among the topics and file groups of a LAT pipeline. */
  public Spec topic(String topic) {
    return with("topic", wellFormed(topic));
  }

  private Spec withText(String text) {
    return with("text", wellFormed(text));
  }

  private Spec with(String field, Object value) {
    var copy = new HashMap<>(fields);
    copy.put(field, value);
    return new Spec(copy);
  }

  private static String wellFormed(String text) {
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException("a spec cannot hold half of a surrogate pair: escape it");
    }
    return text;
  }
}
