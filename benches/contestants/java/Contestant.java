import com.bazaarvoice.jolt.Chainr;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.schibsted.spt.data.jslt.Expression;
import com.schibsted.spt.data.jslt.Parser;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Java JOLT and JSLT, driven as protocol.rs describes: {@code INPUT OUTPUT jolt|jslt SPEC}. */
public final class Contestant {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
          .build();

  private final byte[] text;
  private final int[] recordEnds;
  private final ObjectReader reader;
  private final UnaryOperator<Object> transform;
  private final ObjectWriter writer = MAPPER.writer().withRootValueSeparator("\n");
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  private Contestant(byte[] text, String language, String spec) throws IOException {
    this.text = text;
    recordEnds =
        IntStream.range(0, text.length)
            .filter(at -> text[at] == '\n' && (at + 1 == text.length || text[at + 1] == '{'))
            .toArray();
    switch (language) {
      case "jolt" -> {
        Chainr chain = Chainr.fromSpec(MAPPER.readValue(spec, Object.class));
        reader = MAPPER.readerFor(Object.class);
        transform = chain::transform;
      }
      case "jslt" -> {
        Expression expression = Parser.compileString(spec);
        reader = MAPPER.readerFor(JsonNode.class);
        transform = record -> expression.apply((JsonNode) record);
      }
      default -> throw new IllegalArgumentException("there is no language named " + language);
    }
  }

  private void pass() throws IOException {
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

  public static void main(String[] arguments) throws IOException {
    byte[] text = Files.readAllBytes(Path.of(arguments[0]));
    var contestant = new Contestant(text, arguments[2], Files.readString(Path.of(arguments[3])));
    contestant.pass();
    Files.write(Path.of(arguments[1]), contestant.out.toByteArray());
    System.out.println("ready");

    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      double wanted = Double.parseDouble(request);
      long began = System.nanoTime();
      int passes = 0;
      double elapsed;
      do {
        contestant.pass();
        passes++;
        elapsed = (System.nanoTime() - began) / 1e9;
      } while (elapsed < wanted);
      System.out.println(elapsed / passes);
    }
  }
}
