import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** What comes out for what goes in. */
final class Records {
  private Records() {}

  /** Java's producer writes what is expected to a topic of the same shape as the worker's. */
  static void fidelity(Cluster cluster) throws Exception {
    cluster.create("kept-in", 1);
    cluster.create("kept-out", 7);
    cluster.create("kept-expected", 7);
    try (var producer = cluster.producer("compression.type=zstd")) {
      for (int number = 0; number < 500; number++) {
        byte[] key = Cluster.bytes(number % 5 == 0 ? null : "k".repeat(number % 23));
        Headers headers = new RecordHeaders();
        if (number % 2 == 0) {
          headers.add("a", null).add("a", new byte[0]).add("", new byte[] {0, -1, (byte) number});
        }
        long time = System.currentTimeMillis() - 1000L * number;
        List<Integer> items = IntStream.range(number, number + number % 12).boxed().toList();
        boolean isTombstone = number % 11 == 0;
        byte[] value = isTombstone ? null : Cluster.bytes("{\"items\": " + items + "}");
        producer.send(new ProducerRecord<>("kept-in", 0, time, key, value, headers));
        Integer partition = key == null ? 0 : null;
        for (Integer item : isTombstone ? Arrays.asList((Integer) null) : items) {
          byte[] result = item == null ? null : Cluster.bytes(item.toString());
          producer.send(
              new ProducerRecord<>("kept-expected", partition, time, key, result, headers));
        }
      }
    }
    Path spec = cluster.file("kept.jmespath", "items");
    Path split = cluster.file("split.pipeline.json", "{\"steps\": [{\"split\": \"@\"}]}");
    String flags = "--from-topic kept-in --to-topic kept-out --then " + split;
    // Smaller than the results of some records.
    String queue = "queue.buffering.max.messages=8\nlinger.ms=0";
    try (Child worker = cluster.worker(cluster.address, spec, flags, queue)) {
      cluster.awaitCommitted("kept", 500, worker);
      Check.equal("records counted", List.of(500L), worker.metric("records_total"));
      Check.equal("errors counted", List.of(0L), worker.metric("errors_total"));
      Check.equal("the health page", "ok\n", worker.page("/healthz"));
      worker.stop();
    }
    Check.equal("the output", describe(cluster, "kept-expected"), describe(cluster, "kept-out"));
  }

  private static Map<Integer, List<String>> describe(Cluster cluster, String topic)
      throws Exception {
    var partitions = new TreeMap<Integer, List<String>>();
    for (var record : cluster.read(topic)) {
      Object[] parts = {record.key(), record.value(), record.timestamp(), record.headers()};
      partitions
          .computeIfAbsent(record.partition(), number -> new ArrayList<>())
          .add(Arrays.deepToString(parts));
    }
    return partitions;
  }

  static void transactions(Cluster cluster) throws Exception {
    cluster.create("deals-in", 1);
    cluster.create("deals-out", 1);
    try (var producer = cluster.producer("transactional.id=deals")) {
      producer.initTransactions();
      for (int number = 0; number < 4; number++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("deals-in", Cluster.bytes("[" + number + "]"))).get();
        if (number % 2 == 0) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }
    Path spec = cluster.file("deals.jmespath", "[0]");
    String flags = "--from-topic deals-in --to-topic deals-out";
    try (Child worker = cluster.worker(cluster.address, spec, flags)) {
      // Each transaction's marker has an offset too.
      cluster.awaitCommitted("deals", 8, worker);
      Check.eventually("no lag is left", () -> worker.metric("kafka_lag").equals(List.of(0L)));
      worker.stop();
    }
    Check.equal("the output", List.of("0", "2"), cluster.values("deals-out"));
  }

  static void tables(Cluster cluster) throws Exception {
    for (String topic : List.of("buses", "trams", "city.rides", "city.delays")) {
      cluster.create(topic, 1);
    }
    String pipeline =
        """
        {"version": 2,
         "extract": {"trams": {"record_type": "delimited", "field_delimiter": "|",
                               "headers": ["line", "stop"]}},
         "transform": {"topics": {
           "buses": {"tables": {
             "rides": {"columns": {"line": "route"}},
             "delays": {"filter": "late > `0`", "columns": {"minutes": "late"}}}},
           "trams": {"tables": {"rides": {"columns": {"line": "line"}}}}}}}
        """;
    cluster.write("buses", "{\"route\": 7, \"late\": 0}", "{\"route\": 9, \"late\": 4}", null);
    Path spec = cluster.file("city.lat.json", pipeline);
    try (Child worker = cluster.worker(cluster.address, spec, "--to-topic city.{table}")) {
      cluster.awaitCommitted("city", 3, worker);
      cluster.write("trams", "A|Quay", "B|Mill");
      cluster.awaitCommitted("city", 5, worker);
      worker.stop();
    }
    String rides = "[{\"line\":7}, {\"line\":9}, null, {\"line\":\"A\"}, {\"line\":\"B\"}]";
    Check.equal("rides", rides, cluster.values("city.rides").toString());
    Check.equal("delays", Arrays.asList("{\"minutes\":4}", null), cluster.values("city.delays"));
  }
}
