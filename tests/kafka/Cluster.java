import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The broker, Java's clients for it, and a way to start workers. */
final class Cluster {
  static final String PASSWORD = "opensesame";

  final Path folder;
  final Gate gate = new Gate();
  final String address;
  final String gatedAddress = "127.0.0.1:" + gate.port();
  final String saslAddress;
  private final String remold;
  private final String[] brokerArguments;
  private final Admin admin;
  private Child broker;
  private int workers;

  Cluster(String remold, Path folder) throws Exception {
    this.remold = remold;
    this.folder = folder;
    keytool("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1");
    keytool("-exportcert -rfc -file broker.pem");
    List<Integer> ports = freePorts(4);
    address = "127.0.0.1:" + ports.get(0);
    saslAddress = "127.0.0.1:" + ports.get(2);
    gate.leadTo(ports.get(3));
    String listeners = "PLAINTEXT://%s,SASL://%s,GATED://".formatted(address, saslAddress);
    String settings =
        """
        listeners=%1$s127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d
        advertised.listeners=%1$s%4$s
        listener.security.protocol.map=\
        PLAINTEXT:PLAINTEXT,SASL:SASL_SSL,GATED:PLAINTEXT,CONTROLLER:PLAINTEXT
        ssl.keystore.location=%6$s/broker.p12
        ssl.keystore.password=%5$s
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl.plain.sasl.jaas.config=\
        org.apache.kafka.common.security.plain.PlainLoginModule required user_alibaba="%5$s";
        """
            .formatted(listeners, ports.get(3), ports.get(1), gatedAddress, PASSWORD, folder);
    brokerArguments =
        new String[] {"Broker", folder.toString(), "" + ports.get(0), "" + ports.get(1), settings};
    broker = Child.java(folder.resolve("broker.log"), brokerArguments);
    admin = Admin.create(settings());
    admin.describeCluster().nodes().get();
  }

  private void keytool(String flags) throws Exception {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of((flags + " -keystore broker.p12 -storepass " + PASSWORD).split(" ")));
    var process = new ProcessBuilder(command).directory(folder.toFile()).start();
    Check.equal("keytool's status", 0, process.waitFor());
  }

  private static List<Integer> freePorts(int count) throws IOException {
    var ports = new ArrayList<Integer>();
    if (count > 0) {
      // Held open, so that the others differ from it.
      try (var socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
        ports.add(socket.getLocalPort());
        ports.addAll(freePorts(count - 1));
      }
    }
    return ports;
  }

  void crashAndRestart() throws IOException {
    broker.kill();
    broker = Child.java(folder.resolve("broker.log"), brokerArguments);
  }

  private static Map<String, String> parse(String... settings) {
    var parsed = new HashMap<String, String>();
    for (String setting : settings) {
      parsed.put(setting.split("=")[0], setting.split("=")[1]);
    }
    return parsed;
  }

  private Map<String, Object> settings(String... further) {
    var settings = new HashMap<String, Object>(parse(further));
    settings.put("bootstrap.servers", address);
    for (String name : List.of("default.api.timeout.ms", "delivery.timeout.ms", "max.block.ms")) {
      settings.put(name, "" + Check.PATIENCE.toMillis());
    }
    return settings;
  }

  void create(String topic, int partitions, String... settings) throws Exception {
    var wanted = new NewTopic(topic, partitions, (short) 1).configs(parse(settings));
    admin.createTopics(List.of(wanted)).all().get();
    // A write that comes before a partition has its leader can be overtaken by the next.
    try (var consumer = consumer()) {
      Check.eventually(topic + " exists", () -> partitions(consumer, topic).size() == partitions);
      consumer.endOffsets(partitions(consumer, topic));
    }
  }

  void delete(String topic) throws Exception {
    admin.deleteTopics(List.of(topic)).all().get();
    Check.eventually(topic + " is gone", () -> !admin.listTopics().names().get().contains(topic));
  }

  KafkaProducer<byte[], byte[]> producer(String... settings) {
    var bytes = new ByteArraySerializer();
    return new KafkaProducer<>(settings(settings), bytes, bytes);
  }

  void write(String topic, String... values) throws Exception {
    try (var producer = producer()) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, bytes(value))).get();
      }
    }
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    var bytes = new ByteArrayDeserializer();
    return new KafkaConsumer<>(settings("fetch.max.wait.ms=20"), bytes, bytes);
  }

  private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
    var found = consumer.partitionsFor(topic).stream();
    return found.map(each -> new TopicPartition(topic, each.partition())).toList();
  }

  /** All that the topic holds now, each partition in order. */
  List<ConsumerRecord<byte[], byte[]>> read(String topic) throws Exception {
    var records = new ArrayList<ConsumerRecord<byte[], byte[]>>();
    try (var consumer = consumer()) {
      var ends = consumer.endOffsets(partitions(consumer, topic));
      consumer.assign(ends.keySet());
      consumer.seekToBeginning(ends.keySet());
      while (ends.keySet().stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  List<String> values(String topic) throws Exception {
    return read(topic).stream().map(record -> text(record.value())).toList();
  }

  /** The sum over all of the group's partitions. */
  long committed(String group) throws Exception {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return offsets.values().stream().mapToLong(OffsetAndMetadata::offset).sum();
  }

  void awaitCommitted(String group, long count, Child worker) throws Exception {
    Check.eventually("all is committed", () -> worker.requireAlive() && committed(group) == count);
  }

  /** The spec's file name tells its language, and its first part is the group. */
  Child worker(String brokers, Path spec, String flags, String... settings) throws IOException {
    String group = spec.getFileName().toString().split("\\.")[0];
    String name = group + "-" + ++workers;
    Path file = Files.write(folder.resolve(name + ".properties"), List.of(settings));
    var command = new ArrayList<>(List.of(remold, "kafka", spec.toString(), "--group", group));
    command.addAll(List.of("--brokers", brokers, "--properties", file.toString()));
    command.addAll(List.of(("--listen 127.0.0.1:0 --connect-timeout 240 " + flags).split(" ")));
    return new Child(folder.resolve(name + ".log"), command);
  }

  Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(StandardCharsets.ISO_8859_1);
  }

  /** One character for each byte, so that equal texts mean equal bytes. */
  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
