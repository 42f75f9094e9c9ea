package remold;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the project's case files, whose format is in {@code tests/cases/README.md}. */
final class Cases {
  static final Path EXAMPLES = Path.of("../../examples");
  static final ObjectMapper MAPPER =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();

  /** A JOLT chain, and a record on which it succeeds. The context is {@code null} for none. */
  record Jolt(String name, String chain, String input, String context) {
    @Override
    public String toString() {
      return name;
    }
  }

  private Cases() {}

  /** Of a file in {@code tests/cases/jolt}, the cases that JOLT itself can be given. */
  static List<Jolt> jolt(String file) throws IOException {
    List<Jolt> cases = new ArrayList<>();
    String spec = null;
    String input = null;
    String context = "null";
    String text = Files.readString(Path.of("../../tests/cases/jolt", file));
    int line = 1;
    for (String entry : text.split("\n(?!  )")) {
      String[] words = (entry + " ").split("\\s+", 2);
      String rest = words[1].strip();
      switch (words[0]) {
        case "spec" -> spec = rest;
        case "in" -> input = rest;
        case "context" -> context = rest.isEmpty() ? "null" : rest;
        case "flag", "then" -> {
          boolean isOperation = spec != null && rest.startsWith("jolt-op ");
          String step = "[{\"operation\": \"%s\", \"spec\": %s}]";
          spec = isOperation ? step.formatted(oldName(rest.split(" +")[1]), spec) : null;
        }
        case "out" -> {
          if (spec != null) {
            cases.add(new Jolt(file + ":" + line, spec, input, context));
          }
        }
        default -> {}
      }
      line += entry.split("\n", -1).length;
    }
    return cases;
  }

  private static String oldName(String operation) {
    return operation.startsWith("modify") ? operation + "-beta" : operation;
  }

  /** The specs in {@code examples} whose names match. */
  static List<Path> examples(String glob) throws IOException {
    List<Path> specs = new ArrayList<>();
    try (var files = Files.newDirectoryStream(EXAMPLES, glob)) {
      files.forEach(specs::add);
    }
    return specs;
  }

  /** The file that has the name of an example's spec, but for its suffix. */
  static Path beside(Path spec, String suffix) {
    return spec.resolveSibling(spec.getFileName().toString().split("\\.")[0] + suffix);
  }
}
