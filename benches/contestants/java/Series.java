import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Times many specs in one JVM. Each line of standard input has the arguments of {@link Contestant},
 * between tabs. A spec runs until the JVM stops compiling it. The answer is the seconds of the
 * fastest pass, or NaN for a failure.
 */
public final class Series {
  private static final CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();
  private static final long WINDOW_NANOSECONDS = 200_000_000;
  private static final int MOST_WINDOWS = 25;

  private Series() {}

  private static double fastest(String[] request) throws IOException {
    Contestant contestant = Contestant.of(request);
    double fastest = Double.MAX_VALUE;
    long compiling;
    int windows = 0;
    do {
      compiling = COMPILER.getTotalCompilationTime();
      long end = System.nanoTime() + WINDOW_NANOSECONDS;
      for (long began; (began = System.nanoTime()) < end; ) {
        contestant.pass();
        fastest = Math.min(fastest, (System.nanoTime() - began) / 1e9);
      }
    } while (++windows < MOST_WINDOWS && COMPILER.getTotalCompilationTime() > compiling + 1);
    Files.write(Path.of(request[1]), contestant.output());
    return fastest;
  }

  /** Serves until standard input ends. */
  public static void main(String[] arguments) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      try {
        System.out.println(fastest(request.split("\t")));
      } catch (RuntimeException refusal) {
        System.out.println(Double.NaN);
      }
    }
  }
}
