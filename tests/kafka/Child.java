import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A process whose output goes to a file. */
final class Child implements AutoCloseable {
  private final Process process;
  private final Path log;

  Child(Path log, List<String> command) throws IOException {
    this.log = log;
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().remove("REMOLD_TOKEN");
    process = builder.redirectOutput(Redirect.appendTo(log.toFile())).start();
  }

  /** A small JVM with this one's classes. */
  static Child java(Path log, String... arguments) throws IOException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    return new Child(log, command);
  }

  String log() throws IOException {
    return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
  }

  /** Always true, so that a wait can end early when this fails. */
  boolean requireAlive() {
    Check.that(log.getFileName() + " is of a running process", process.isAlive());
    return true;
  }

  void awaitLog(String pattern) throws Exception {
    var wanted = Pattern.compile(pattern);
    Check.eventually("logs " + pattern, () -> requireAlive() && wanted.matcher(log()).find());
  }

  /** Of a worker. */
  String page(String path) throws Exception {
    String url = "http://127\\.0\\.0\\.1:\\d+";
    awaitLog(url);
    String root = Pattern.compile(url).matcher(log()).results().findFirst().orElseThrow().group();
    try (var body = URI.create(root + path).toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** The value of each series. */
  List<Long> metric(String name) throws Exception {
    var series = Pattern.compile("(?m)^remold_" + name + "(?:\\{.*})? (\\d+)$");
    return series.matcher(page("/metrics")).results().map(s -> Long.valueOf(s.group(1))).toList();
  }

  /** Waits for the end, and checks the status and some parts of the log. */
  void expectExit(int status, String... parts) throws Exception {
    Check.that("it ends", process.waitFor(Check.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    Check.equal("the exit status", status, process.exitValue());
    for (String part : parts) {
      Check.that("the log has " + part, log().contains(part));
    }
  }

  /** Sends SIGTERM. */
  void terminate() {
    requireAlive();
    process.destroy();
  }

  void stop(String... parts) throws Exception {
    terminate();
    expectExit(0, parts);
  }

  /** Sends SIGKILL. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
