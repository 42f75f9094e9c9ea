import com.bazaarvoice.jolt.Chainr;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.schibsted.spt.data.jslt.Expression;
import com.schibsted.spt.data.jslt.Parser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** Java JOLT and JSLT, between Jackson's reader and writer: {@code INPUT OUTPUT jolt|jslt SPEC}. */
public final class Contestant extends Protocol {
  static final ObjectMapper MAPPER =
      Jolt.tunedMapper().disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE).build();

  private final ObjectReader reader;
  private final UnaryOperator<Object> transform;
  private final ObjectWriter writer = MAPPER.writer().withRootValueSeparator("\n");
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  Contestant(String input, Class<?> tree, UnaryOperator<Object> transform) throws IOException {
    super(input);
    reader = MAPPER.readerFor(tree);
    this.transform = transform;
  }

  @Override
  void pass() throws IOException {
    out.reset();
    try (JsonGenerator generator = writer.createGenerator(out)) {
      int start = 0;
      for (int end : recordEnds) {
        writeRecord(start, end, generator);
        start = end + 1;
      }
      generator.writeRaw('\n');
    }
  }

  /** A method of its own, so that it is called often enough to be compiled whole. */
  private void writeRecord(int start, int end, JsonGenerator generator) throws IOException {
    writer.writeValue(generator, transform.apply(reader.readValue(text, start, end - start)));
  }

  @Override
  byte[] output() {
    return out.toByteArray();
  }

  static Contestant of(String[] arguments) throws IOException {
    String spec = Files.readString(Path.of(arguments[3]));
    return switch (arguments[2]) {
      case "jolt" -> {
        Chainr chain = Chainr.fromSpec(MAPPER.readValue(spec, Object.class));
        yield new Contestant(arguments[0], Object.class, chain::transform);
      }
      case "jslt" -> {
        Expression expression = Parser.compileString(spec);
        yield new Contestant(
            arguments[0], JsonNode.class, record -> expression.apply((JsonNode) record));
      }
      default -> throw new IllegalArgumentException("there is no language named " + arguments[2]);
    };
  }

  /** Serves until standard input ends. */
  public static void main(String[] arguments) throws IOException {
    of(arguments).serve(arguments[1]);
  }
}
