package remold;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Recipes by the shape of the record, for a spec that only moves strings and numbers.
 *
 * <p>The flat copy then leaves their content out, and a recipe names them by their places. Records
 * come in few shapes, so most find their recipe here and need no native call.
 */
final class Shapes {
  private static final int SLOT_BITS = 8;

  /** Bounds a copy and its recipe together. */
  private static final int MOST_BYTES = 8 << 10;

  private record Known(long[] words, char[] text, ByteBuffer steps) {}

  private final Known[] slots = new Known[1 << SLOT_BITS];

  /** Gives null if the shape is not known. */
  ByteBuffer find(TreeWriter copy) {
    Known known = copy.bytes() <= MOST_BYTES ? slots[slotOf(copy)] : null;
    return known != null && copy.is(known.words, known.text) ? known.steps : null;
  }

  void keep(TreeWriter copy, ByteBuffer steps, int length) {
    if (length <= MOST_BYTES - copy.bytes()) {
      // A direct buffer would be slow to make and to free.
      var kept = ByteBuffer.allocate(length).order(steps.order()).put(0, steps, 0, length);
      slots[slotOf(copy)] = new Known(copy.words(), copy.text(), kept);
    }
  }

  private static int slotOf(TreeWriter copy) {
    return (int) (copy.hash() >>> Long.SIZE - SLOT_BITS);
  }
}
