import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kafka.Kafka;
import kafka.tools.StorageTool;

/** A cluster of one Apache Kafka node, on loopback. The benchmarks use it too. */
final class Broker {
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      log.dirs=%1$s/data
      listeners=PLAINTEXT://127.0.0.1:%2$s,CONTROLLER://127.0.0.1:%3$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%3$s
      auto.create.topics.enable=false
      group.initial.rebalance.delay.ms=0
      group.consumer.heartbeat.interval.ms=500
      group.consumer.min.heartbeat.interval.ms=500
      offsets.topic.num.partitions=1
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      log.cleaner.threads=1
      log.cleaner.dedupe.buffer.size=2000000
      initial.broker.registration.timeout.ms=600000
      """;

  private Broker() {}

  /** Takes a folder, a port for clients, one for the controller, and then any further settings. */
  public static void main(String[] arguments) throws IOException {
    String file = Path.of(arguments[0], "broker.properties").toString();
    String further = String.join("\n", List.of(arguments).subList(3, arguments.length));
    Files.writeString(Path.of(file), SETTINGS.formatted((Object[]) arguments) + further);
    String[] format = {"format", "--ignore-formatted", "-t", "cmVtb2xkLWxvb3BiYWNrLg", "-c", file};
    StorageTool.execute(format, System.err);
    Kafka.main(new String[] {file});
  }
}
