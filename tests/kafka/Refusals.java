import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Records, results and settings that cannot be used. */
final class Refusals {
  private static final String SPEC = "{n: abs(n), text: text}";
  private static final String LARGE = "{\"n\": 1, \"text\": \"" + "private".repeat(1000) + "\"}";

  private Refusals() {}

  static void deadLetters(Cluster cluster) throws Exception {
    cluster.create("poison-in", 1);
    // All the good results together are larger than this.
    cluster.create("poison-out", 1, "max.message.bytes=3000");
    cluster.create("poison-dead", 1);
    Map<Integer, List<String>> poison =
        Map.of(
            0, List.of("{\"n\": private", "malformed JSON"),
            50, List.of(Cluster.text(new byte[] {'"', -1, 0, '"'}), "malformed JSON"),
            51, List.of("", "malformed JSON"),
            200, List.of("{ \"n\" : \"private\" }\n", "poison.jmespath:1:9: "),
            300, List.of(LARGE, "too large"),
            302, List.of(LARGE, "too large"));
    var good = new ArrayList<String>();
    try (var producer = cluster.producer()) {
      for (int number = 0; number < 500; number++) {
        String value = "{\"n\":" + number + ",\"text\":null}";
        if (poison.containsKey(number)) {
          value = poison.get(number).get(0);
        } else {
          good.add(value);
        }
        byte[] key = Cluster.bytes("k" + number);
        var record = new ProducerRecord<>("poison-in", key, Cluster.bytes(value));
        record.headers().add("trace", key);
        producer.send(record);
      }
    }
    run(cluster, "poison", 500, poison.size());
    Check.equal("the good records", good, cluster.values("poison-out"));
    var buried = new TreeMap<Integer, String>();
    for (var letter : cluster.read("poison-dead")) {
      int offset = Integer.parseInt(header(letter, "remold.offset"));
      buried.put(offset, Cluster.text(letter.value()));
      Check.equal("the bytes", poison.get(offset).get(0), buried.get(offset));
      Check.equal("the key", "k" + offset, Cluster.text(letter.key()));
      Check.equal("its own header", "k" + offset, header(letter, "trace"));
      Check.equal("the topic", "poison-in", header(letter, "remold.topic"));
      Check.equal("the partition", "0", header(letter, "remold.partition"));
      String reason = header(letter, "remold.reason");
      Check.that(reason + " is the reason", reason.contains(poison.get(offset).get(1)));
    }
    Check.equal("the dead letters", poison.keySet(), buried.keySet());
  }

  /** A compacted topic refuses a whole batch for one record without a key. */
  static void refusedBatches(Cluster cluster) throws Exception {
    cluster.create("batch-in", 1);
    cluster.create("batch-out", 1, "cleanup.policy=compact");
    cluster.create("batch-dead", 1);
    List<Integer> keyless = List.of(130, 131, 777);
    try (var producer = cluster.producer()) {
      for (int number = 0; number < 1000; number++) {
        byte[] key = Cluster.bytes(keyless.contains(number) ? null : "" + number);
        producer.send(new ProducerRecord<>("batch-in", key, Cluster.bytes("{\"n\": 1}")));
      }
    }
    run(cluster, "batch", 1000, keyless.size(), "batch.num.messages=100");
    var letters = cluster.read("batch-dead").stream();
    var buried = letters.map(letter -> Integer.valueOf(header(letter, "remold.offset"))).toList();
    Check.equal("the dead letters", keyless, buried);
    var written = new ArrayList<Integer>();
    for (var record : cluster.read("batch-out")) {
      written.add(Integer.valueOf(Cluster.text(record.key())));
    }
    Collections.reverse(written);
    var keyed = IntStream.range(0, 1000).mapToObj(n -> 999 - n).filter(n -> !keyless.contains(n));
    Check.equal("the last copies", keyed.toList(), written.stream().distinct().toList());
  }

  private static void run(Cluster cluster, String name, int count, long bad, String... settings)
      throws Exception {
    Path spec = cluster.file(name + ".jmespath", SPEC);
    String flags = "--from-topic X-in --to-topic X-out --dead-letter X-dead".replace("X", name);
    try (Child worker = cluster.worker(cluster.address, spec, flags, settings)) {
      cluster.awaitCommitted(name, count, worker);
      Check.equal("errors counted", List.of(bad), worker.metric("errors_total"));
      worker.stop();
      Check.that("the log has no payload", !worker.log().contains("private"));
    }
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return Cluster.text(record.headers().lastHeader(name).value());
  }

  static void stops(Cluster cluster) throws Exception {
    cluster.create("small-out", 1, "max.message.bytes=3000");
    cluster.create("small-dead", 1, "max.message.bytes=3000");
    stop(cluster, "failed", "{\"n\": \"private\"}", "", "the spec failed at");
    stop(cluster, "refused", LARGE, "", "a result was refused");
    stop(cluster, "unburied", LARGE, " --dead-letter small-dead", "the dead letter was refused");
  }

  private static void stop(Cluster cluster, String name, String value, String more, String error)
      throws Exception {
    cluster.create(name, 1);
    cluster.write(name, "{\"n\": 0}", "{\"n\": 1}", value, "{\"n\": 3}");
    Path spec = cluster.file(name + ".jmespath", SPEC);
    String flags = "--from-topic " + name + " --to-topic small-out" + more;
    for (int attempt = 0; attempt < 2; attempt++) {
      try (Child worker = cluster.worker(cluster.address, spec, flags)) {
        worker.expectExit(1, error, name + ", partition 0, offset 2");
        Check.that("the error has no payload", !worker.log().contains("private"));
      }
      Check.equal("offsets committed", 2L, cluster.committed(name));
    }
  }

  /** Trouble that is no record's fault makes no dead letters, and nothing is passed over. */
  static void damage(Cluster cluster) throws Exception {
    for (String topic : List.of("torn", "whole", "doomed", "spare")) {
      cluster.create(topic, 1);
    }
    String flags = "--to-topic doomed --dead-letter spare --from-topic ";
    cluster.write("torn", "[0]", "[1111]", "[2]");
    Path segment = cluster.folder.resolve("data/torn-0/00000000000000000000.log");
    String changed = Cluster.text(Files.readAllBytes(segment)).replace("[1111]", "[1171]");
    Files.write(segment, Cluster.bytes(changed), StandardOpenOption.WRITE);
    Path spec = cluster.file("torn.jmespath", "[0]");
    try (Child worker = cluster.worker(cluster.address, spec, flags + "torn")) {
      worker.expectExit(2, "CRC");
    }
    Check.equal("offsets committed", 1L, cluster.committed("torn"));
    Check.equal("the output", List.of("0"), cluster.values("doomed"));

    cluster.write("whole", "[0]");
    spec = cluster.file("whole.jmespath", "[0]");
    String hasty = "topic.metadata.propagation.max.ms=500";
    try (Child worker = cluster.worker(cluster.address, spec, flags + "whole", hasty)) {
      cluster.awaitCommitted("whole", 1, worker);
      cluster.delete("doomed");
      cluster.write("whole", "[1]");
      worker.expectExit(2, "cannot write to `doomed`");
    }
    Check.equal("offsets committed", 1L, cluster.committed("whole"));
    Check.equal("the dead letters", List.of(), cluster.values("spare"));
  }

  static void logins(Cluster cluster) throws Exception {
    cluster.create("login-in", 1);
    cluster.create("login-out", 1);
    cluster.write("login-in", "[true]");
    Path spec = cluster.file("login.jmespath", "[0]");
    String flags = "--from-topic login-in --to-topic login-out";
    String login =
        """
        security.protocol=SASL_SSL
        ssl.ca.location=%s
        sasl.mechanism=PLAIN
        sasl.username=alibaba
        sasl.password=%s
        """
            .formatted(cluster.folder.resolve("broker.pem"), Cluster.PASSWORD);
    String wrong = login.strip() + "seed";
    try (Child stranger = cluster.worker(cluster.saslAddress, spec, flags, wrong);
        Child astray = cluster.worker(cluster.saslAddress, spec, flags + "let", login);
        Child member = cluster.worker(cluster.saslAddress, spec, flags, login)) {
      stranger.expectExit(2, "the broker refused the login");
      astray.expectExit(2, "cannot use the topic `login-outlet`");
      cluster.awaitCommitted("login", 1, member);
      member.stop();
      String logs = stranger.log() + astray.log() + member.log();
      Check.that("no log has the password", !logs.contains(Cluster.PASSWORD));
      Check.that("no log has the user", !logs.contains("alibaba"));
    }
    Check.equal("the output", List.of("true"), cluster.values("login-out"));
  }
}
