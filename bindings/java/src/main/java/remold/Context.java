package remold;

import java.util.Map;

/**
 * Values that a spec can read besides the record. Immutable, and needs no closing.
 *
 * <p>The member {@code account} is secret: no error shows it, or anything computed from it.
 */
public final class Context {
  /** No context at all. */
  public static final Context NONE = new Context(new byte[0]);

  final byte[] json;

  private Context(byte[] json) {
    this.json = json;
  }

  /** Copies a map, which holds the types that {@link Transform#apply(Object)} takes. */
  public static Context of(Map<String, ?> values) {
    return new Context(JsonWriter.toBytes(values));
  }

  /**
   * Reads a JSON object.
   *
   * @throws RemoldException if it is malformed
   */
  public static Context parse(String json) {
    var writer = new JsonWriter();
    writer.writeText(json);
    byte[] bytes = writer.toByteArray();
    byte[] error = Native.checkContext(bytes);
    if (error != null) {
      throw new RemoldException((Map<?, ?>) Recipe.message(error));
    }
    return new Context(bytes);
  }
}
