import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The suite's hands on the broker. It answers each line of requests with a topic's length. */
final class Feeder {
  private static final int PARTITIONS = 4;

  private Feeder() {}

  /** Takes the broker, the file that {@code feed} writes, and the folder for {@code dump}. */
  public static void main(String[] arguments) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", arguments[0],
            "default.api.timeout.ms", 300_000,
            "batch.size", 262_144);
    List<String> lines = Files.readAllLines(Path.of(arguments[1]));
    var bytes = new ByteArraySerializer();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (var admin = Admin.create(settings);
        var producer = new KafkaProducer<>(settings, bytes, bytes);
        var consumer =
            new KafkaConsumer<>(settings, new IntegerDeserializer(), new StringDeserializer())) {
      for (String request; (request = requests.readLine()) != null; ) {
        String topic = request.split(" ")[1];
        var partitions =
            IntStream.range(0, PARTITIONS).mapToObj(n -> new TopicPartition(topic, n)).toList();
        if (request.startsWith("create")) {
          admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1))).all().get();
        } else if (request.startsWith("feed")) {
          for (int number = 0; number < lines.size(); number++) {
            byte[] key = ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
            byte[] value = lines.get(number).getBytes(StandardCharsets.UTF_8);
            producer.send(new ProducerRecord<>(topic, key, value));
          }
          producer.flush();
        } else if (request.startsWith("dump")) {
          consumer.assign(partitions);
          consumer.seekToBeginning(partitions);
          Files.write(Path.of(arguments[2], topic), read(consumer, lines.size()));
          consumer.unsubscribe();
        }
        System.out.println(consumer.endOffsets(partitions).values().stream().reduce(0L, Long::sum));
      }
    }
  }

  /** In the order of their keys. */
  private static List<String> read(KafkaConsumer<Integer, String> consumer, int count) {
    String[] values = new String[count];
    for (int found = 0; found < count; ) {
      for (var record : consumer.poll(Duration.ofSeconds(1))) {
        values[record.key()] = record.value();
        found++;
      }
    }
    return List.of(values);
  }
}
