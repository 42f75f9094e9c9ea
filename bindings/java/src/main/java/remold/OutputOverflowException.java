package remold;

import java.nio.BufferOverflowException;

/** A result does not fit in the buffer that was given for it. Neither buffer has changed. */
public final class OutputOverflowException extends BufferOverflowException {
  private static final long serialVersionUID = 1;

  private final int needed;

  OutputOverflowException(int needed) {
    this.needed = needed;
  }

  /** The length of the result. */
  public int needed() {
    return needed;
  }

  @Override
  public String getMessage() {
    return "the result needs " + needed + " bytes";
  }
}
