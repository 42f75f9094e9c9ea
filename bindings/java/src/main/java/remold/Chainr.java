package remold;

import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * Stands in for {@code com.bazaarvoice.jolt.Chainr}, for moving over one call at a time.
 *
 * <p>Like JOLT's, its results share parts with its input. Unlike JOLT, it never changes its input.
 * Parsing and printing cost more than either, so on a hot path, give the bytes to a {@link
 * Transform} instead.
 */
public final class Chainr implements AutoCloseable {
  private final Transform transform;

  private Chainr(Transform transform) {
    this.transform = transform;
  }

  /**
   * Compiles a parsed spec: a list of operations.
   *
   * @throws RemoldException if it does not compile
   */
  public static Chainr fromSpec(Object spec) {
    String text = new String(JsonWriter.toBytes(spec), StandardCharsets.UTF_8);
    return new Chainr(Transform.compile(Language.JOLT, text));
  }

  /** Takes and gives the types that {@link Transform#apply(Object)} does. */
  public Object transform(Object input) {
    return transform.apply(input);
  }

  /** Transforms with the values that {@code ^path} reads in a modify. They may be null. */
  public Object transform(Object input, Map<String, Object> context) {
    return transform.apply(input, context == null ? Context.NONE : Context.of(context));
  }

  /** Frees the native memory now. Otherwise the garbage collector does. */
  @Override
  public void close() {
    transform.close();
  }
}
