package remold;

/** The numbers that both halves of the binding give to kinds of values, as in {@code tag.rs}. */
final class Tag {
  static final int NULL = 0;
  static final int BOOLEAN = 1;
  static final int INTEGER = 2;
  static final int DOUBLE = 3;

  /** A number as its text. */
  static final int NUMBER = 4;

  static final int STRING = 5;
  static final int ARRAY = 6;
  static final int OBJECT = 7;

  /** A member that was looked for, and is not there. */
  static final int ABSENT = 8;

  /** The step of a recipe that hands over a result. */
  static final int DOCUMENT = 9;

  /** Added to the tag of a member that was looked up by name, rather than walked over. */
  static final int NAMED = 16;

  private Tag() {}
}
