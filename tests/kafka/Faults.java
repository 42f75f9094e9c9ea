import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Nothing is lost when processes die, writes stall or partitions move. */
final class Faults {
  private static final int PARTITIONS = 4;
  private static final String SPEC = "[{\"operation\": \"shift\", \"spec\": {\"n\": \"number\"}}]";
  private static final String SESSION = "session.timeout.ms=6000\nheartbeat.interval.ms=500";
  private static final String ASSIGNED = "\"assigned\".*\"partitions\":\\[\"";

  private Faults() {}

  static void crashes(Cluster cluster) throws Exception {
    Path spec = prepare(cluster, "crashes");
    try (Child victim = cluster.worker(cluster.address, spec, topics("crashes"), SESSION);
        Child survivor = cluster.worker(cluster.address, spec, topics("crashes"), SESSION)) {
      victim.awaitLog(ASSIGNED);
      survivor.awaitLog(ASSIGNED);
      Step disturb =
          number -> {
            if (number == 60_000) {
              Check.eventually("it works", () -> victim.metric("records_total").get(0) > 0);
            } else if (number == 80_000) {
              victim.kill();
            } else if (number == 140_000) {
              cluster.crashAndRestart();
            }
          };
      feed(cluster, "crashes", 200_000, disturb);
      cluster.awaitCommitted("crashes", 200_000, survivor);
      survivor.stop();
    }
    requireAll(cluster, "crashes", 200_000);
  }

  static void backPressure(Cluster cluster) throws Exception {
    Path spec = prepare(cluster, "stall");
    feed(cluster, "stall", 80_000, number -> {});
    String limits = "session.timeout.ms=10000\nmax.poll.interval.ms=10000";
    cluster.gate.shut();
    try (Child worker = cluster.worker(cluster.gatedAddress, spec, topics("stall"), limits)) {
      List<Long> full = List.of(50_000L);
      Check.eventually("it fills up", () -> worker.metric("kafka_unfinished").equals(full));
      // Longer than it may go without polling.
      Thread.sleep(12_000);
      Check.equal("records held", full, worker.metric("kafka_unfinished"));
      Check.equal("offsets committed", 0L, cluster.committed("stall"));
      Check.that("the lag shows", worker.metric("kafka_lag").contains(20_000L));
      Check.that("it stays in its group", !worker.log().contains("\"lost\""));
      cluster.gate.open();
      cluster.awaitCommitted("stall", 80_000, worker);
      worker.stop();
    }
    Check.equal("copies", 80_000, requireAll(cluster, "stall", 80_000));
  }

  static void rebalances(Cluster cluster) throws Exception {
    String heartbeat = "heartbeat.interval.ms=500";
    rebalance(cluster, "eager", heartbeat);
    rebalance(cluster, "sticky", heartbeat + "\npartition.assignment.strategy=cooperative-sticky");
    rebalance(cluster, "modern", "group.protocol=consumer");
  }

  /** A worker gives up partitions whose results are on their way, and finishes the others. */
  private static void rebalance(Cluster cluster, String name, String settings) throws Exception {
    Path spec = prepare(cluster, name);
    feed(cluster, name, 8000, number -> {});
    String flags = topics(name) + " --drain-timeout 1";
    cluster.gate.shut();
    try (Child stalled = cluster.worker(cluster.gatedAddress, spec, flags, settings)) {
      Check.eventually("it reads all", () -> stalled.metric("kafka_unfinished").get(0) == 8000);
      try (Child newcomer = cluster.worker(cluster.address, spec, topics(name), settings)) {
        cluster.awaitCommitted(name, 4000, newcomer);
        cluster.gate.open();
        cluster.awaitCommitted(name, 8000, stalled);
        newcomer.stop();
      }
      stalled.stop("\"revoked\"");
    }
    requireAll(cluster, name, 8000);
  }

  static void signals(Cluster cluster) throws Exception {
    Path spec = prepare(cluster, "signals");
    feed(cluster, "signals", 1000, number -> {});
    // With no regular commits, only the last one can count.
    String rarely = "auto.commit.interval.ms=3600000";
    for (String flags : List.of(" --drain-timeout 0.5", " --drain-timeout 240")) {
      boolean isPatient = flags.endsWith("240");
      cluster.gate.shut();
      try (Child worker =
          cluster.worker(cluster.gatedAddress, spec, topics("signals") + flags, rarely)) {
        Check.eventually("it reads all", () -> worker.metric("kafka_unfinished").get(0) == 1000);
        worker.terminate();
        if (isPatient) {
          worker.awaitLog("\"draining\"");
          cluster.gate.open();
        }
        worker.expectExit(0, "\"abandoned\":" + (isPatient ? 0 : 1000));
      }
      Check.equal("offsets committed", isPatient ? 1000L : 0L, cluster.committed("signals"));
      cluster.gate.open();
    }
    requireAll(cluster, "signals", 1000);
  }

  /** What a worker has not sent when it leaves would come after the next owner's results. */
  static void leaving(Cluster cluster) throws Exception {
    Path spec = prepare(cluster, "leaving");
    feed(cluster, "leaving", 100, number -> {});
    String flags = topics("leaving") + " --drain-timeout 0.5";
    cluster.gate.shutUntilLeaving();
    try (Child worker = cluster.worker(cluster.gatedAddress, spec, flags)) {
      Check.eventually("it reads all", () -> worker.metric("kafka_unfinished").get(0) == 100);
      worker.stop("\"abandoned\":100");
    }
    cluster.gate.open();
    Check.equal("late results", 0, cluster.values("leaving-out").size());
  }

  private static Path prepare(Cluster cluster, String name) throws Exception {
    cluster.create(name + "-in", PARTITIONS);
    cluster.create(name + "-out", PARTITIONS - 1);
    return cluster.file(name + ".jolt.json", SPEC);
  }

  private static String topics(String name) {
    return "--from-topic %1$s-in --to-topic %1$s-out".formatted(name);
  }

  private interface Step {
    void before(int number) throws Exception;
  }

  private static void feed(Cluster cluster, String name, int count, Step step) throws Exception {
    var failure = new AtomicReference<Exception>();
    try (var producer = cluster.producer()) {
      for (int number = 0; number < count; number++) {
        step.before(number);
        byte[] value = Cluster.bytes("{\"n\": " + number + "}");
        producer.send(
            new ProducerRecord<>(name + "-in", number % PARTITIONS, null, value),
            (written, error) -> failure.compareAndSet(null, error));
      }
    }
    Check.equal("the feeder's error", null, failure.get());
  }

  /** Each number is there, and none came before its predecessor. Gives the count, with repeats. */
  private static int requireAll(Cluster cluster, String name, int count) throws Exception {
    var seen = new BitSet();
    List<String> values = cluster.values(name + "-out");
    for (String value : values) {
      Check.that("it is transformed", value.startsWith("{\"number\":"));
      int number = Integer.parseInt(value, "{\"number\":".length(), value.length() - 1, 10);
      Check.that(value + " is in order", number < PARTITIONS || seen.get(number - PARTITIONS));
      seen.set(number);
    }
    Check.equal("the first that is missing", count, seen.nextClearBit(0));
    return values.size();
  }
}
