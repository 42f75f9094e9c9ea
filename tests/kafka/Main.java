import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;

/** Runs the scenarios against one broker. */
final class Main {
  private Main() {}

  private interface Scenario {
    void run(Cluster cluster) throws Exception;
  }

  /** Takes the command, a scratch folder, Connect's plugin path, and any scenarios' names. */
  public static void main(String[] arguments) {
    Runnable killChildren = () -> ProcessHandle.current().children().forEach(Main::kill);
    Runtime.getRuntime().addShutdownHook(new Thread(killChildren));
    try {
      System.exit(run(arguments) ? 0 : 1);
    } catch (Exception | AssertionError error) {
      error.printStackTrace();
      System.exit(1);
    }
  }

  private static void kill(ProcessHandle child) {
    child.destroyForcibly();
    child.onExit().join();
  }

  private static boolean run(String[] arguments) throws Exception {
    var scenarios = new LinkedHashMap<String, Scenario>();
    scenarios.put("fidelity", Records::fidelity);
    scenarios.put("transactions", Records::transactions);
    scenarios.put("tables", Records::tables);
    scenarios.put("dead-letters", Refusals::deadLetters);
    scenarios.put("refused-batches", Refusals::refusedBatches);
    scenarios.put("stops", Refusals::stops);
    scenarios.put("damage", Refusals::damage);
    scenarios.put("logins", Refusals::logins);
    scenarios.put("signals", Faults::signals);
    scenarios.put("leaving", Faults::leaving);
    scenarios.put("back-pressure", Faults::backPressure);
    scenarios.put("rebalances", Faults::rebalances);
    scenarios.put("crashes", Faults::crashes);
    scenarios.put("connect", cluster -> Connect.standalone(cluster, arguments[2]));
    var chosen = List.of(arguments).subList(3, arguments.length);
    Check.that(chosen + " are in " + scenarios.keySet(), scenarios.keySet().containsAll(chosen));

    var cluster = new Cluster(arguments[0], Path.of(arguments[1]));
    boolean allPassed = true;
    for (String name : chosen.isEmpty() ? scenarios.keySet() : chosen) {
      long began = System.nanoTime();
      try {
        scenarios.get(name).run(cluster);
        System.out.printf("ok %s (%.0f s)%n", name, (System.nanoTime() - began) / 1e9);
      } catch (Exception | AssertionError error) {
        System.out.println("FAILED " + name);
        error.printStackTrace(System.out);
        allPassed = false;
        cluster.gate.open();
      }
    }
    return allPassed;
  }
}
