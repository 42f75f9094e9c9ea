package remold;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import remold.RemoldException.Kind;

/**
 * What one call needs: a native runner, views of its buffers, and scratch space.
 *
 * <p>Only the thread that has acquired a worker touches its fields. If it is closed meanwhile, that
 * thread frees it on release. Only its own scratch objects see the views, and they go with it, so
 * no view is used once its memory is freed.
 */
final class Worker {
  private static final int IDLE = 0;
  private static final int BUSY = 1;
  private static final int CLOSED = 2;

  /** The state is the middle of an array, to give it a cache line of its own. */
  private static final int STATE = 16;

  /** The flags of a native status, whose low half is the output's length. */
  private static final long MOVED = 1L << 32;

  private static final long FAILED = 1L << 33;
  private static final long UNWRITTEN = 1L << 34;

  /** A batch is copied in pieces that stay in the processor's cache. */
  private static final int PIECE_BYTES = 64 << 10;

  /** A worker with a buffer larger than this gives its memory back after the call. */
  private static final int KEPT_BYTES = 32 << 20;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long ONES = 0x0101010101010101L;

  private static final ByteBuffer EMPTY = ByteBuffer.allocateDirect(0);

  private final AtomicIntegerArray state = new AtomicIntegerArray(2 * STATE);
  private final Pool pool;

  /** Zero until the first use. */
  private long handle;

  private ByteBuffer input = EMPTY;
  private ByteBuffer output = EMPTY;
  private Context context;
  private JsonWriter writer;
  private TreeWriter tree;
  private Recipe recipe;

  /** What is read of a record that keeps to the optimizer's assumptions, and what of any. */
  private Demand usualDemand;

  private Demand fullDemand;

  /** Null unless the result depends only on the shape and the context. */
  private Shapes shapes;

  Worker(Pool pool) {
    this.pool = pool;
  }

  boolean tryAcquire() {
    return state.compareAndSet(STATE, IDLE, BUSY);
  }

  void release() {
    if (Math.max(input.capacity(), output.capacity()) > KEPT_BYTES) {
      free();
    }
    if (!state.compareAndSet(STATE, BUSY, IDLE)) {
      free();
    }
  }

  void close() {
    if (state.getAndSet(STATE, CLOSED) == IDLE) {
      free();
    }
  }

  private void free() {
    input = EMPTY;
    output = EMPTY;
    context = null;
    writer = null;
    tree = null;
    recipe = null;
    usualDemand = null;
    fullDemand = null;
    shapes = null;
    if (handle != 0) {
      long freed = handle;
      handle = 0;
      Native.freeWorker(freed);
    }
  }

  /** Comes first in each call. A context is parsed only if it differs from the last. */
  Worker use(Context wanted) {
    if (wanted != context || handle == 0) {
      prepare(wanted);
    }
    return this;
  }

  private void prepare(Context wanted) {
    if (handle == 0) {
      writer = new JsonWriter();
      context = Context.NONE;
      handle = pool.newNativeWorker();
    }
    if (!Arrays.equals(wanted.json, context.json)) {
      reserve(wanted.json.length).put(0, wanted.json);
      lengthOf(Native.setContext(handle, wanted.json.length));
      shapes = shapes == null ? null : new Shapes();
    }
    context = wanted;
  }

  byte[] run(byte[] bytes, int offset, int length) {
    reserve(length).put(0, bytes, offset, length);
    return copyOfOutput(lengthOf(Native.run(handle, length)));
  }

  int run(ByteBuffer record, ByteBuffer into) {
    int recordLength = record.remaining();
    reserve(recordLength).put(0, record, record.position(), recordLength);
    int length = lengthOf(Native.run(handle, recordLength));
    if (length > into.remaining()) {
      throw new OutputOverflowException(length);
    }
    into.put(into.position(), output, 0, length).position(into.position() + length);
    record.position(record.limit());
    return length;
  }

  String run(String record) {
    writer.clear().writeText(record);
    reserve(writer.length()).put(0, writer.bytes(), 0, writer.length());
    int length = lengthOf(Native.run(handle, writer.length()));
    writer.clear().reserve(length);
    output.get(0, writer.bytes(), 0, length);
    return new String(writer.bytes(), 0, length, StandardCharsets.UTF_8);
  }

  List<Object> apply(Object record) {
    if (usualDemand == null) {
      recipe = new Recipe();
      tree = new TreeWriter();
      shapes = Native.dependsOnlyOnShape(handle) ? new Shapes() : null;
      usualDemand = demand(true);
    }
    List<Object> documents = tryApply(record, usualDemand, shapes != null);
    if (documents == null) {
      fullDemand = fullDemand == null ? demand(false) : fullDemand;
      documents = tryApply(record, fullDemand, false);
    }
    if (documents == null) {
      throw new RemoldException(Kind.INTERNAL, "the spec read more than it said, which is a bug");
    }
    return documents;
  }

  private Demand demand(boolean isUsual) {
    return new Demand((Map<?, ?>) Recipe.message(Native.demand(handle, isUsual)));
  }

  /** Gives null if the spec reads more than was copied. */
  private List<Object> tryApply(Object record, Demand demand, boolean isShapeOnly) {
    Object[] table = tree.write(record, demand, isShapeOnly);
    ByteBuffer known = isShapeOnly ? shapes.find(tree) : null;
    if (known != null) {
      return recipe.follow(known, known.limit(), table, tree.entries());
    }
    tree.copyTo(reserve(tree.bytes()));
    int keys = recipe.keptKeys();
    long status = Native.runTree(handle, tree.bytes(), tree.entries(), keys, isShapeOnly);
    int length = lengthOf(status);
    if ((status & UNWRITTEN) != 0) {
      return null;
    }
    List<Object> documents = recipe.follow(output, length, table, tree.entries());
    // A recipe that introduces a key can be followed only once.
    if (isShapeOnly && recipe.keptKeys() == keys) {
      shapes.keep(tree, output, length);
    }
    return documents;
  }

  Batch runBatch(byte[] lines) {
    SortedMap<Integer, RemoldException> failures = new TreeMap<>();
    int length = 0;
    int linesBefore = 0;
    int counted = 0;
    for (int start = 0, end; start < lines.length; start = end) {
      end = endOfLine(lines, start + Math.min(PIECE_BYTES, lines.length - start) - 1);
      reserve(end - start).put(0, lines, start, end - start);
      long status = follow(Native.runLines(handle, end - start, length));
      length = (int) status;
      if ((status & FAILED) != 0) {
        for (; counted < start; counted++) {
          linesBefore += lines[counted] == '\n' ? 1 : 0;
        }
        takeFailures(linesBefore, failures);
      }
    }
    return new Batch(copyOfOutput(length), failures);
  }

  /** The place after the next newline, or the end. It passes over eight bytes at a time. */
  private static int endOfLine(byte[] lines, int from) {
    int at = from;
    for (; at < lines.length - Long.BYTES; at += Long.BYTES) {
      long zeroAtNewline = (long) LONGS.get(lines, at) ^ '\n' * ONES;
      if ((zeroAtNewline - ONES & ~zeroAtNewline & 0x80 * ONES) != 0) {
        break;
      }
    }
    while (at < lines.length - 1 && lines[at] != '\n') {
      at++;
    }
    return at + 1;
  }

  private ByteBuffer reserve(int length) {
    if (length > input.capacity()) {
      // The old view dies in the call, even if that throws.
      input = EMPTY;
      ByteBuffer larger = Native.input(handle, Math.max(length, length + length / 2));
      if (larger == null) {
        throw new RemoldException(Kind.LIMIT, "the system refuses memory for the record");
      }
      input = larger;
    }
    return input;
  }

  private byte[] copyOfOutput(int length) {
    byte[] copy = new byte[length];
    output.get(0, copy);
    return copy;
  }

  private int lengthOf(long status) {
    if (status >= MOVED && (follow(status) & FAILED) != 0) {
      takeFailures(0, null);
    }
    return (int) status;
  }

  /** Views the output anew if it has moved. */
  private long follow(long status) {
    if ((status & MOVED) != 0) {
      output = EMPTY;
      output = Native.output(handle).order(ByteOrder.LITTLE_ENDIAN);
    }
    return status;
  }

  /** Throws a failure that ended the call, and lists those of single lines. */
  private void takeFailures(int linesBefore, Map<Integer, RemoldException> failures) {
    for (Object entry : (List<?>) Recipe.message(Native.takeFailures(handle))) {
      int line = (Integer) ((List<?>) entry).get(0);
      var failure = new RemoldException((Map<?, ?>) ((List<?>) entry).get(1));
      if (line == 0) {
        throw failure;
      }
      failures.put(linesBefore + line, failure);
    }
  }
}
