import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The transformation, in a standalone Connect worker that copies a topic to a file. */
final class Connect {
  private static final String WORKER =
      """
      bootstrap.servers=%s
      listeners=http://127.0.0.1:0
      offset.storage.file.filename=%s
      plugin.path=%s
      plugin.discovery=service_load
      key.converter=org.apache.kafka.connect.storage.StringConverter
      value.converter=org.apache.kafka.connect.storage.StringConverter
      offset.flush.interval.ms=200
      """;
  private static final String CONNECTOR =
      """
      name=parcels
      connector.class=org.apache.kafka.connect.file.FileStreamSinkConnector
      topics=parcels
      file=%s
      transforms=reshape
      transforms.reshape.type=remold.connect.TransformValue
      transforms.reshape.spec=[{"operation": "shift", "spec": {"to": {"town": "town"}}}]
      errors.tolerance=all
      errors.deadletterqueue.topic.name=parcels-dead
      """;

  private Connect() {}

  static void standalone(Cluster cluster, String plugins) throws Exception {
    cluster.create("parcels", 1);
    cluster.create("parcels-dead", 1);
    cluster.write(
        "parcels", "{\"to\": {\"town\": \"Ely\"}}", "{\"to\":", "{\"to\": {\"town\": \"Wick\"}}");
    Path output = cluster.file("parcels.txt", "");
    String settings = WORKER.formatted(cluster.address, cluster.folder.resolve("offsets"), plugins);
    try (Child worker =
        Child.java(
            cluster.folder.resolve("connect.log"),
            "org.apache.kafka.connect.cli.ConnectStandalone",
            cluster.file("connect.properties", settings).toString(),
            cluster.file("parcels.properties", CONNECTOR.formatted(output)).toString())) {
      cluster.awaitCommitted("connect-parcels", 3, worker);
      Check.eventually("a dead letter comes", () -> !cluster.values("parcels-dead").isEmpty());
    }
    var expected = List.of("{\"town\":\"Ely\"}", "{\"town\":\"Wick\"}");
    Check.equal("the file", expected, Files.readAllLines(output));
    Check.equal("the dead letters", List.of("{\"to\":"), cluster.values("parcels-dead"));
  }
}
