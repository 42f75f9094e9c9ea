import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import remold.Chainr;
import remold.Context;
import remold.Spec;
import remold.Transform;

/** The Java binding: {@code INPUT OUTPUT buffers|arrays|batch|adapter SPEC}. */
public final class Binding {
  private Binding() {}

  /** One call for each record, into a reused buffer on the heap. */
  private static class Buffers extends Protocol {
    final Transform transform;
    final ByteBuffer out = ByteBuffer.allocate(8 * text.length);
    private final ByteBuffer in = ByteBuffer.wrap(text);

    Buffers(String input, Transform transform) throws IOException {
      super(input);
      this.transform = transform;
    }

    @Override
    void pass() {
      out.clear();
      int start = 0;
      for (int end : recordEnds) {
        writeRecord(start, end);
        out.put((byte) '\n');
        start = end + 1;
      }
    }

    void writeRecord(int start, int end) {
      transform.run(in.limit(end).position(start), out);
    }

    @Override
    byte[] output() {
      return Arrays.copyOf(out.array(), out.position());
    }
  }

  /** Gets a new array for each record, and copies it to that buffer. */
  private static final class NewArrays extends Buffers {
    NewArrays(String input, Transform transform) throws IOException {
      super(input, transform);
    }

    @Override
    void writeRecord(int start, int end) {
      out.put(transform.run(text, start, end - start, Context.NONE));
    }
  }

  /** One call for the whole input. */
  private static final class Lines extends Protocol {
    private final Transform transform;
    private byte[] output;

    Lines(String input, Transform transform) throws IOException {
      super(input);
      this.transform = transform;
    }

    @Override
    void pass() {
      output = transform.runBatch(text).output();
    }

    @Override
    byte[] output() {
      return output;
    }
  }

  private static Protocol contestant(String input, String way, Path spec) throws IOException {
    return switch (way) {
      case "buffers" -> new Buffers(input, Transform.compile(Spec.file(spec)));
      case "arrays" -> new NewArrays(input, Transform.compile(Spec.file(spec)));
      case "batch" -> new Lines(input, Transform.compile(Spec.file(spec)));
      case "adapter" -> {
        Chainr chain = Chainr.fromSpec(Contestant.MAPPER.readValue(spec.toFile(), Object.class));
        yield new Contestant(input, Object.class, chain::transform);
      }
      default -> throw new IllegalArgumentException("there is no way named " + way);
    };
  }

  /** Serves until standard input ends. */
  public static void main(String[] arguments) throws IOException {
    contestant(arguments[0], arguments[2], Path.of(arguments[3])).serve(arguments[1]);
  }
}
