package remold;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.Objects;

/**
 * A compiled spec, which any number of threads may run at once.
 *
 * <pre>{@code
 * try (Transform transform = Transform.compile(Language.JMESPATH, "crew[].name")) {
 *   byte[] names = transform.run(record);
 * }
 * }</pre>
 *
 * <p>A record is one JSON value, and a result is compact JSON, both in UTF-8. If the spec filters a
 * record out, the result is empty; if it splits one, newlines separate the documents. A record that
 * fails throws a {@link RemoldException}, and has no effect on the next.
 */
public final class Transform implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  /**
   * The collector cannot see native memory. This stands for it, so that a program which compiles in
   * a loop and never closes is collected as often as it needs to be.
   */
  private final byte[] ballast = new byte[64 << 10];

  private final Pool pool;
  private final Cleaner.Cleanable cleanable;
  private final List<String> warnings;

  Transform(long handle, List<String> warnings) {
    this.warnings = warnings;
    pool = new Pool(handle);
    cleanable = CLEANER.register(this, pool::close);
  }

  /** Compiles one spec with the default limits. */
  public static Transform compile(Language language, String spec) {
    return compile(Spec.of(language, spec));
  }

  /** Compiles one spec with the default limits. */
  public static Transform compile(Spec spec) {
    return builder(spec).compile();
  }

  /** Starts a chain of specs, or one with limits of its own. */
  public static TransformBuilder builder(Spec first) {
    return new TransformBuilder().then(first);
  }

  /** What is legal in the specs, but likely a mistake. */
  public List<String> warnings() {
    return warnings;
  }

  /** Transforms bytes. */
  public byte[] run(byte[] record) {
    return run(record, 0, record.length, Context.NONE);
  }

  /** Transforms bytes, with a context. */
  public byte[] run(byte[] record, Context context) {
    return run(record, 0, record.length, context);
  }

  /** Transforms part of an array. */
  public byte[] run(byte[] bytes, int offset, int length, Context context) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    Worker worker = acquire();
    try {
      return worker.use(context).run(bytes, offset, length);
    } finally {
      worker.release();
    }
  }

  /** Transforms JSON text. Half of a surrogate pair is read as its JSON escape. */
  public String run(String record) {
    return run(record, Context.NONE);
  }

  /** Transforms JSON text, with a context. */
  public String run(String record, Context context) {
    Worker worker = acquire();
    try {
      return worker.use(context).run(record);
    } finally {
      worker.release();
    }
  }

  /**
   * Transforms all that remains of {@code record}, puts the result in {@code output}, and advances
   * both. Either may be direct or on the heap. Nothing is allocated. If it throws, neither changes.
   *
   * @return the length of the result
   * @throws OutputOverflowException if the result is longer than what remains of {@code output}
   */
  public int run(ByteBuffer record, ByteBuffer output) {
    return run(record, output, Context.NONE);
  }

  /** Like {@link #run(ByteBuffer, ByteBuffer)}, with a context. */
  public int run(ByteBuffer record, ByteBuffer output, Context context) {
    if (output.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    if (record == output) {
      throw new IllegalArgumentException("the record and the output are the same buffer");
    }
    Worker worker = acquire();
    try {
      return worker.use(context).run(record, output);
    } finally {
      worker.release();
    }
  }

  /** Transforms each line that is not blank. A record that fails is listed, and the rest go on. */
  public Batch runBatch(byte[] lines) {
    return runBatch(lines, Context.NONE);
  }

  /** Like {@link #runBatch(byte[])}, with a context. */
  public Batch runBatch(byte[] lines, Context context) {
    Worker worker = acquire();
    try {
      return worker.use(context).runBatch(lines);
    } finally {
      worker.release();
    }
  }

  /**
   * Transforms maps with string keys, collections, strings, numbers, booleans and nulls. Only the
   * parts that the spec can read are visited, and none is changed.
   *
   * @return what the spec only moves, as the very objects that were given; and new ones of the
   *     types that Jackson reads: {@code LinkedHashMap}, {@code ArrayList}, {@code String}, {@code
   *     Boolean}, {@code Double}, and the first of {@code Integer}, {@code Long} and {@code
   *     BigInteger} that fits
   * @throws IllegalStateException if the spec gives no document, or several
   */
  public Object apply(Object record) {
    return apply(record, Context.NONE);
  }

  /** Like {@link #apply(Object)}, with a context. */
  public Object apply(Object record, Context context) {
    List<Object> documents = applyAll(record, context);
    if (documents.size() != 1) {
      throw new IllegalStateException(
          "the transform gave " + documents.size() + " documents; applyAll takes any number");
    }
    return documents.get(0);
  }

  /** Like {@link #apply(Object, Context)}, for a spec that filters or splits. */
  public List<Object> applyAll(Object record, Context context) {
    Worker worker = acquire();
    try {
      return worker.use(context).apply(record);
    } finally {
      worker.release();
    }
  }

  /**
   * Frees the native memory, without waiting. Calls that are under way finish, and later ones throw
   * {@link IllegalStateException}. A transform that is never closed is freed when it is collected.
   */
  @Override
  public void close() {
    cleanable.clean();
  }

  private Worker acquire() {
    Worker worker = pool.acquire();
    // Until here, the cleaner must not close the pool.
    Reference.reachabilityFence(this);
    return worker;
  }
}
