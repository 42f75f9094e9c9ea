package remold;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A chain of specs and its limits. A record that is past a limit fails, and no other does. */
public final class TransformBuilder {
  private final List<Object> specs = new ArrayList<>();
  private final Map<String, Object> request = new HashMap<>(Map.of("specs", specs));

  TransformBuilder() {}

  /** Adds a step, which transforms the result of the one before. All become one program. */
  public TransformBuilder then(Spec spec) {
    specs.add(spec.fields);
    return this;
  }

  /** Bounds the text of a record: 1 GiB by default, and just under 2 GiB at most. */
  public TransformBuilder maxRecordBytes(long bytes) {
    return limit("maxRecordBytes", bytes);
  }

  /** Bounds a record's intermediate values, and its output: just under 2 GiB by default. */
  public TransformBuilder maxMemoryBytes(long bytes) {
    return limit("maxMemoryBytes", bytes);
  }

  /** Bounds a record's loop iterations, calls and visits of values: a billion by default. */
  public TransformBuilder maxSteps(long steps) {
    return limit("maxSteps", steps);
  }

  /** Bounds the size of one spec: 16 MiB by default. */
  public TransformBuilder maxSpecBytes(long bytes) {
    return limit("maxSpecBytes", bytes);
  }

  /** Sets the one directory that {@code FILEEXISTS} and {@code FILESIZE} can see. */
  public TransformBuilder filesDirectory(Path directory) {
    request.put("filesDirectory", directory.toString());
    return this;
  }

  /**
   * Generates the machine code.
   *
   * @throws RemoldException of kind {@code SPEC}
   */
  public Transform compile() {
    var reply = (Map<?, ?>) Recipe.message(Native.compile(JsonWriter.toBytes(request)));
    if (reply.get("error") instanceof Map<?, ?> error) {
      throw new RemoldException(error);
    }
    return new Transform(
        ((Number) reply.get("handle")).longValue(),
        ((List<?>) reply.get("warnings")).stream().map(String.class::cast).toList());
  }

  private TransformBuilder limit(String name, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(name + " must be positive, but is " + value);
    }
    request.put(name, value);
    return this;
  }
}
