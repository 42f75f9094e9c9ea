package remold;

import java.util.Arrays;

/**
 * Owns a native transform, and lends its workers to calls.
 *
 * <p>A thread takes the first idle worker from a place that its id picks, so it tends to get the
 * same one, and threads do not share cache lines. The pool doubles when all are busy. Its size thus
 * follows the most calls at once, however many threads come and go.
 *
 * <p>The lock guards the handle and the size. It is never held while a record runs.
 */
final class Pool {
  /** Zero once closed. */
  private long handle;

  /** As many as a power of two. A worker costs little until it is first used. */
  private volatile Worker[] workers = {};

  Pool(long handle) {
    this.handle = handle;
  }

  Worker acquire() {
    int home = (int) Thread.currentThread().getId();
    for (Worker[] seen = workers; ; seen = grow(seen)) {
      for (int step = 0; step < seen.length; step++) {
        Worker worker = seen[(home + step) & (seen.length - 1)];
        if (worker.tryAcquire()) {
          return worker;
        }
      }
    }
  }

  private synchronized Worker[] grow(Worker[] seen) {
    requireOpen();
    if (workers == seen) {
      int least = 2 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors());
      Worker[] grown = Arrays.copyOf(seen, Math.max(least, 2 * seen.length));
      for (int index = seen.length; index < grown.length; index++) {
        grown[index] = new Worker(this);
      }
      workers = grown;
    }
    return workers;
  }

  synchronized long newNativeWorker() {
    requireOpen();
    return Native.newWorker(handle);
  }

  /** The cleaner calls it once. */
  synchronized void close() {
    Native.freeTransform(handle);
    handle = 0;
    for (Worker worker : workers) {
      worker.close();
    }
  }

  private void requireOpen() {
    if (handle == 0) {
      throw new IllegalStateException("the transform is closed");
    }
  }
}
