import com.bazaarvoice.jolt.Chainr;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.File;
import java.io.IOException;

/** Java JOLT from bytes to bytes, between Jackson's reader and writer. */
final class Jolt {
  private static final ObjectMapper MAPPER = tunedMapper().build();
  private static final ObjectReader READER = MAPPER.readerFor(Object.class);
  private static final ObjectWriter WRITER = MAPPER.writer();

  private final Chainr chain;

  Jolt(String specFile) throws IOException {
    chain = Chainr.fromSpec(READER.readValue(new File(specFile)));
  }

  static JsonMapper.Builder tunedMapper() {
    return JsonMapper.builder()
        .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
        .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER);
  }

  byte[] transform(byte[] record) throws IOException {
    return WRITER.writeValueAsBytes(chain.transform(READER.readValue(record)));
  }
}
