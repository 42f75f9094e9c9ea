package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * A transform's machine code is mapped until it and its last worker are freed, so a leak of either
 * shows in the process's executable memory.
 */
@EnabledOnOs(OS.LINUX)
class LeaksTest {
  private static final int PAGE_BYTES = 4096;

  /** The JVM's own code is writable too, or comes from a file. */
  private static long codePages() throws IOException {
    long bytes = 0;
    for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
      String[] fields = line.split("\\s+");
      if (fields[1].equals("r-xp") && fields.length == 5) {
        String[] range = fields[0].split("-");
        bytes += Long.parseUnsignedLong(range[1], 16) - Long.parseUnsignedLong(range[0], 16);
      }
    }
    return bytes / PAGE_BYTES;
  }

  @Test
  void closingFreesAtOnceEvenDuringCalls() throws Exception {
    long before = codePages();
    for (int round = 0; round < 30; round++) {
      ThreadsTest.closeDuringCalls(8, "x".repeat(100_000));
    }
    assertTrue(codePages() <= before);
  }

  @Test
  void transformsThatAreNeverClosedAreCollected() throws Exception {
    final long before = codePages();
    Transform[] kept = new Transform[200];
    for (int index = 0; index < kept.length; index++) {
      kept[index] = Transform.compile(Language.JMESPATH, "a");
    }
    assertTrue(codePages() >= kept.length);
    ThreadsTest.onThreads(
        kept.length,
        index -> {
          Transform only = kept[index];
          kept[index] = null;
          assertEquals("1", only.run("{\"a\": 1}"));
        },
        System::gc);
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (codePages() > before) {
      assertTrue(Instant.now().isBefore(deadline), "machine code is still mapped");
      System.gc();
      Thread.sleep(20);
    }
  }

  @Test
  void shortLivedThreadsLeaveNothingBehind() throws Exception {
    byte[] record = ("{\"a\": 1, \"b\": \"" + "x".repeat(1 << 20) + "\"}").getBytes(UTF_8);
    try (Transform transform = Transform.compile(Language.JMESPATH, "a")) {
      long before = residentPages();
      for (int round = 0; round < 500; round++) {
        ThreadsTest.onThreads(4, index -> assertEquals(1, transform.run(record).length), () -> {});
      }
      // A buffer for each thread would come to 2 GiB.
      assertTrue((residentPages() - before) * PAGE_BYTES < 512 << 20);
    }
  }

  private static long residentPages() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
  }
}
