import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Java JOLT from topic to topic, at least once, with keys, headers and timestamps kept. */
final class Relay {
  private static final long COMMIT_NANOSECONDS = 1_000_000_000;

  private Relay() {}

  /** Takes the spec, a file of settings, the topic to read and the topic to write. */
  public static void main(String[] arguments) throws IOException {
    var jolt = new Jolt(arguments[0]);
    var settings = new Properties();
    try (var file = new FileInputStream(arguments[1])) {
      settings.load(file);
    }
    settings.put("enable.auto.commit", "false");
    settings.put("max.poll.records", "5000");
    settings.put("buffer.memory", "67108864");
    settings.put("receive.buffer.bytes", "-1");
    settings.put("send.buffer.bytes", "-1");
    var in = new ByteArrayDeserializer();
    var out = new ByteArraySerializer();
    try (var consumer = new KafkaConsumer<>(settings, in, in);
        var producer = new KafkaProducer<>(settings, out, out)) {
      consumer.subscribe(List.of(arguments[2]));
      long committed = System.nanoTime();
      while (true) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          producer.send(transform(jolt, record, arguments[3]), Relay::stopOnError);
        }
        if (System.nanoTime() - committed > COMMIT_NANOSECONDS) {
          producer.flush();
          consumer.commitAsync();
          committed = System.nanoTime();
        }
      }
    }
  }

  private static ProducerRecord<byte[], byte[]> transform(
      Jolt jolt, ConsumerRecord<byte[], byte[]> record, String topic) throws IOException {
    byte[] value = jolt.transform(record.value());
    return new ProducerRecord<>(
        topic, null, record.timestamp(), record.key(), value, record.headers());
  }

  private static void stopOnError(RecordMetadata written, Exception error) {
    if (error != null) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
