package remold.connect;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import remold.Context;
import remold.Language;
import remold.RemoldException;
import remold.Spec;
import remold.Transform;
import remold.TransformBuilder;

/** The transformation's configuration, and what is compiled from it. */
final class Settings {
  private static final String SPEC = "spec";
  private static final String SPEC_FILE = "spec.file";
  private static final String LANGUAGE = "language";
  private static final String CONTEXT = "context";
  private static final String MAX_RECORD_BYTES = "max.record.bytes";
  private static final String MAX_MEMORY_BYTES = "max.memory.bytes";
  private static final String MAX_STEPS = "max.steps";

  private Settings() {}

  static ConfigDef definition() {
    String[] languages =
        Arrays.stream(Language.values()).map(Language::toString).toArray(String[]::new);
    ConfigDef definition =
        new ConfigDef()
            .define(
                SPEC,
                Type.STRING,
                null,
                Importance.HIGH,
                "The spec's text. It can read no file.",
                null,
                -1,
                ConfigDef.Width.LONG,
                "Spec",
                new SpecCheck())
            .define(
                LANGUAGE,
                Type.STRING,
                Language.JOLT.toString(),
                ConfigDef.ValidString.in(languages),
                Importance.HIGH,
                "The language of `spec`.")
            .define(
                SPEC_FILE,
                Type.STRING,
                null,
                Importance.HIGH,
                "Instead of `spec`: a file on each worker, whose name tells its language.")
            .define(
                CONTEXT,
                Type.PASSWORD,
                null,
                (name, value) -> context((Password) value),
                Importance.LOW,
                "A JSON object that the spec can read besides the record.");
    limit(definition, MAX_RECORD_BYTES, "The most bytes of one value, as JSON.");
    limit(definition, MAX_MEMORY_BYTES, "The most bytes of intermediate values, and of output.");
    limit(definition, MAX_STEPS, "The most loop iterations, calls and visits for one value.");
    return definition;
  }

  private static void limit(ConfigDef definition, String key, String meaning) {
    ConfigDef.Validator positive =
        (name, value) -> {
          if (value instanceof Long limit && limit <= 0) {
            throw new ConfigException(name, value, "A limit must be positive");
          }
        };
    definition.define(key, Type.LONG, null, positive, Importance.LOW, meaning);
  }

  static Transform compile(Map<String, Object> parsed) {
    try {
      TransformBuilder builder = Transform.builder(spec(parsed));
      if (parsed.get(MAX_RECORD_BYTES) instanceof Long bytes) {
        builder.maxRecordBytes(bytes);
      }
      if (parsed.get(MAX_MEMORY_BYTES) instanceof Long bytes) {
        builder.maxMemoryBytes(bytes);
      }
      if (parsed.get(MAX_STEPS) instanceof Long steps) {
        builder.maxSteps(steps);
      }
      return builder.compile();
    } catch (RemoldException | IllegalArgumentException error) {
      throw new ConfigException("The spec does not compile:\n" + error.getMessage());
    }
  }

  /**
   * A file's language comes only from its name. Otherwise whoever may configure a connector could
   * read any file of the worker's in the excerpt of an error.
   */
  private static Spec spec(Map<String, Object> parsed) {
    String text = (String) parsed.get(SPEC);
    String file = (String) parsed.get(SPEC_FILE);
    if ((text == null) == (file == null)) {
      throw new ConfigException("Set one of `" + SPEC + "` and `" + SPEC_FILE + "`");
    }
    if (text != null) {
      return Spec.of(Language.named((String) parsed.get(LANGUAGE)), text);
    }
    try {
      return Spec.file(Path.of(file));
    } catch (IOException | InvalidPathException error) {
      throw new ConfigException(SPEC_FILE, file, "It cannot be read: " + error);
    }
  }

  static Context context(Map<String, Object> parsed) {
    return context((Password) parsed.get(CONTEXT));
  }

  private static Context context(Password json) {
    try {
      return json == null ? Context.NONE : Context.parse(json.value());
    } catch (RemoldException error) {
      throw new ConfigException(CONTEXT, json, error.getMessage());
    }
  }

  /**
   * Compiles the spec when a connector is validated. A validator sees one value, but a recommender
   * sees them all, and {@link ConfigDef#validate} reports what it throws in the same way.
   */
  private static final class SpecCheck implements ConfigDef.Recommender {
    @Override
    public List<Object> validValues(String name, Map<String, Object> parsed) {
      compile(parsed).close();
      return List.of();
    }

    @Override
    public boolean visible(String name, Map<String, Object> parsed) {
      return true;
    }
  }
}
