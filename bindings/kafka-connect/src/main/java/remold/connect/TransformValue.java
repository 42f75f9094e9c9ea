package remold.connect;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import remold.Context;
import remold.RemoldException;
import remold.Transform;

/**
 * Runs a spec on each record's value: JSON in bytes or a string, or schemaless maps and lists.
 *
 * <p>Connect logs what is thrown, and a diagnostic may quote the value. So an error gives only its
 * kind and its place, and has no cause.
 */
public final class TransformValue<R extends ConnectRecord<R>>
    implements Transformation<R>, Versioned {
  private Transform transform;
  private Context context;

  @Override
  public ConfigDef config() {
    return Settings.definition();
  }

  @Override
  public void configure(Map<String, ?> settings) {
    Map<String, Object> parsed = config().parse(settings);
    close();
    context = Settings.context(parsed);
    transform = Settings.compile(parsed);
  }

  @Override
  public R apply(R record) {
    if (record.value() == null) {
      return record;
    }
    List<?> values;
    try {
      values = run(record.value(), record.valueSchema());
    } catch (RemoldException error) {
      throw new DataException("remold failed with " + error.kind() + place(error));
    }
    if (values.isEmpty()) {
      return null;
    }
    return record.newRecord(
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        values.get(0),
        record.timestamp());
  }

  /** Gives one value in the form that came in, or none if the spec filters the record out. */
  private List<?> run(Object value, Schema schema) {
    if (value instanceof byte[] bytes) {
      byte[] result = transform.run(bytes, context);
      for (byte character : result) {
        refuseSplit(character == '\n');
      }
      return result.length == 0 ? List.of() : List.of(result);
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(buffer.position(), bytes);
      return run(bytes, schema);
    }
    if (value instanceof String text) {
      String result = transform.run(text, context);
      refuseSplit(result.indexOf('\n') >= 0);
      return result.isEmpty() ? List.of() : List.of(result);
    }
    if (schema != null) {
      throw new DataException(
          "remold takes bytes, strings and schemaless values, not a " + schema.type() + " schema");
    }
    List<Object> documents = transform.applyAll(value, context);
    refuseSplit(documents.size() > 1);
    if (documents.contains(null)) {
      throw new DataException("the spec gave null, which Connect would take for a tombstone");
    }
    return documents;
  }

  private static void refuseSplit(boolean isSplit) {
    if (isSplit) {
      throw new DataException("the spec split a record, but Connect takes only one in its place");
    }
  }

  private static String place(RemoldException error) {
    if (error.spec() != null) {
      return " at " + error.spec() + ":" + error.line() + ":" + error.column();
    }
    return error.offset() < 0 ? ": " + error.reason() : " at byte " + error.offset();
  }

  @Override
  public String version() {
    return getClass().getPackage().getImplementationVersion();
  }

  @Override
  public void close() {
    if (transform != null) {
      transform.close();
    }
  }
}
