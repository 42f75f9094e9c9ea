package remold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class ThreadsTest {
  private static final int SMALL_STACK_BYTES = 256 << 10;

  /** Runs {@code meanwhile} beside that many threads with small stacks, and waits for them. */
  static void onThreads(int count, IntConsumer body, Runnable meanwhile) throws Exception {
    List<FutureTask<?>> tasks = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      int number = index;
      tasks.add(new FutureTask<>(() -> body.accept(number), null));
      new Thread(null, tasks.get(index), "small stack", SMALL_STACK_BYTES).start();
    }
    meanwhile.run();
    for (FutureTask<?> task : tasks) {
      task.get();
    }
  }

  /** Closes a transform while each of many threads is calling it. */
  static void closeDuringCalls(int threads, String string) throws Exception {
    Transform transform = Transform.compile(Language.JMESPATH, "a");
    byte[] record = ("{\"a\":\"" + string + "\"}").getBytes(UTF_8);
    var running = new CountDownLatch(threads);
    Runnable untilClosed =
        () -> {
          try {
            for (int calls = 0; ; calls++) {
              assertEquals(string.length() + 2, transform.run(record).length);
              if (calls == 0) {
                running.countDown();
              }
            }
          } catch (AssertionError | RemoldException failure) {
            running.countDown();
            throw failure;
          }
        };
    onThreads(
        threads,
        number -> assertThrows(IllegalStateException.class, untilClosed::run),
        () -> {
          await(running);
          transform.close();
        });
    assertThrows(IllegalStateException.class, () -> transform.apply(1));
    transform.close();
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException interrupted) {
      throw new AssertionError(interrupted);
    }
  }

  @Test
  void threadsGetTheirOwnResults() throws Exception {
    String spec = "[{{ message.a }}, {{ global.thread }}]";
    try (Transform transform = Transform.compile(Language.BRACES, spec)) {
      IntConsumer calls =
          thread -> {
            Context context = Context.of(Map.of("global", Map.of("thread", thread)));
            for (int call = 0; call < 2_000; call++) {
              String text = transform.run("{\"a\": " + call + "}", context);
              assertEquals("[" + call + "," + thread + "]", text);
              assertEquals(List.of(call, thread), transform.apply(Map.of("a", call), context));
            }
          };
      onThreads(48, calls, () -> {});
    }
  }

  @Test
  void callsThatAreUnderWayOutliveClosing() throws Exception {
    for (int round = 0; round < 10; round++) {
      closeDuringCalls(16, "x".repeat(round * round * 1000));
    }
  }

  @Test
  void buffersAllocateNothing() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    ByteBuffer record = ByteBuffer.wrap("{\"a\": [1, 2]}".getBytes(UTF_8));
    ByteBuffer output = ByteBuffer.allocateDirect(64);
    try (Transform transform = Transform.compile(Language.JMESPATH, "a")) {
      transform.run(record, output);
      long before = threads.getCurrentThreadAllocatedBytes();
      int calls = 100_000;
      for (int call = 0; call < calls; call++) {
        transform.run(record.clear(), output.clear());
      }
      assertTrue(threads.getCurrentThreadAllocatedBytes() - before < calls);
    }
  }
}
