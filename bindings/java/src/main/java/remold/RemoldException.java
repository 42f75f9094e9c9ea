package remold;

import java.util.Map;

/**
 * Why a spec does not compile, or a record gave no output. The message is the whole diagnostic,
 * with an excerpt of the spec. It may quote the record, but never the context's {@code account}.
 */
public final class RemoldException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The class of the cause. */
  public enum Kind {
    /** The spec does not compile. */
    SPEC,
    /** The record or the context is not one valid JSON value. */
    MALFORMED,
    /** The spec met a value of the wrong kind. */
    INVALID_TYPE,
    /** The spec met a value that it cannot use. */
    INVALID_VALUE,
    /** The record is past a limit. */
    LIMIT,
    /** A bug in remold. */
    INTERNAL
  }

  private final Kind kind;
  private final String reason;
  private final String spec;
  private final int line;
  private final int column;
  private final int offset;

  /** From what {@code report.rs} writes. */
  RemoldException(Map<?, ?> report) {
    super((String) report.get("message"));
    kind = Kind.valueOf((String) report.get("kind"));
    reason = (String) report.get("reason");
    spec = (String) report.get("spec");
    line = report.get("line") instanceof Integer number ? number : 0;
    column = report.get("column") instanceof Integer number ? number : 0;
    offset = report.get("offset") instanceof Integer number ? number : -1;
  }

  RemoldException(Kind kind, String reason) {
    this(Map.of("kind", kind.name(), "reason", reason, "message", reason));
  }

  /** The class of the cause. */
  public Kind kind() {
    return kind;
  }

  /** The cause, without the place or the excerpt. */
  public String reason() {
    return reason;
  }

  /** The name of the spec that has the place, or null if there is none. */
  public String spec() {
    return spec;
  }

  /** The line in that spec, from 1, or 0. */
  public int line() {
    return line;
  }

  /** The column in that line, in code points from 1, or 0. */
  public int column() {
    return column;
  }

  /** For JSON text that was refused, the offset of the offending byte of its UTF-8, or else -1. */
  public int offset() {
    return offset;
  }
}
