package remold;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import remold.RemoldException.Kind;

/**
 * Makes a flat copy of the parts of an object that a spec reads, for {@code flat.rs}.
 *
 * <p>The copy is entries, of which the root is the first, and then text in UTF-16. An entry is
 * three longs: a container's size over a {@link Tag}, a member's key, and the value. A key or a
 * string is a span of the text, and a container a span of entries; a span is a start over a length.
 * A member that was looked up has its name's number for a key. The object that an entry was made
 * from is kept at the same place in a table.
 *
 * <p>It does not recurse, since a thread's stack may be small.
 */
final class TreeWriter {
  private static final int WORDS = 3;

  /** The text is padded to a multiple of its length. */
  private static final String PADDING = " ".repeat(32);

  /** Together they fit in a buffer. */
  private static final int MOST_WORDS = (1 << 30) / Long.BYTES - 8;

  private static final int MOST_CHARS = (1 << 30) / Character.BYTES;

  /** A container whose entries are still to be written. */
  private record Pending(Pending next, int entry, Demand demand, int depth) {}

  private long[] words = new long[16 * WORDS];
  private char[] text = new char[256];
  private int count;
  private int chars;
  private Object[] originals;
  private Pending pending;
  private boolean isShapeOnly;

  /** Of the container whose entries are being written. */
  private int depth;

  /** Views of the buffer that was last filled. */
  private ByteBuffer viewed;

  private LongBuffer asLongs;
  private CharBuffer asChars;

  /**
   * Gives the table, with room for a result. It is new, so nothing of a record is kept alive. A
   * copy of the shape alone has every string and number empty.
   */
  Object[] write(Object root, Demand demand, boolean isShapeOnly) {
    this.isShapeOnly = isShapeOnly;
    originals = new Object[Math.min(2 * count, 1024) + 4];
    count = 0;
    chars = 0;
    depth = 0;
    try {
      add(0, 0, root, demand);
      while (pending != null) {
        Pending container = pending;
        pending = container.next;
        fill(container);
      }
      return originals;
    } finally {
      originals = null;
      pending = null;
    }
  }

  int entries() {
    return count;
  }

  int bytes() {
    return count * WORDS * Long.BYTES + paddedChars() * Character.BYTES;
  }

  private int paddedChars() {
    return chars + PADDING.length() - 1 & -PADDING.length();
  }

  long[] words() {
    return Arrays.copyOf(words, count * WORDS);
  }

  char[] text() {
    return Arrays.copyOf(text, chars);
  }

  boolean is(long[] otherWords, char[] otherText) {
    return Arrays.equals(words, 0, count * WORDS, otherWords, 0, otherWords.length)
        && Arrays.equals(text, 0, chars, otherText, 0, otherText.length);
  }

  /** Of the entries alone. Its high bits are the best. */
  long hash() {
    long hash = 0;
    for (int at = 0; at < count * WORDS; at += WORDS) {
      hash = (hash + words[at] + words[at + 1] + words[at + 2]) * 0x9E3779B97F4A7C15L;
    }
    return hash;
  }

  void copyTo(ByteBuffer buffer) {
    addText(PADDING);
    chars -= PADDING.length();
    if (buffer != viewed) {
      asLongs = buffer.order(ByteOrder.nativeOrder()).asLongBuffer();
      asChars = buffer.asCharBuffer();
      viewed = buffer;
    }
    asLongs.put(0, words, 0, count * WORDS);
    asChars.put(count * WORDS * (Long.BYTES / Character.BYTES), text, 0, paddedChars());
  }

  private void fill(Pending container) {
    depth = container.depth;
    int first = count;
    int at = container.entry * WORDS;
    Object original = originals[container.entry];
    int size =
        (words[at] & ~Tag.NAMED) == Tag.ARRAY
            ? addElements((Collection<?>) original, container.demand)
            : addMembers((Map<?, ?>) original, container.demand);
    words[at] |= (long) size << Integer.SIZE;
    words[at + 2] = span(first, count - first);
  }

  /**
   * Gives the size, or one more than it walked if it stops early. The rest make no difference to
   * the spec, so they make none to the shape.
   */
  private int addElements(Collection<?> list, Demand demand) {
    if (demand.elements == 0) {
      return 1;
    }
    int walked = 0;
    Iterator<?> elements = list.iterator();
    for (; walked < demand.elements && elements.hasNext(); walked++) {
      add(0, 0, elements.next(), demand.element);
    }
    return elements.hasNext() ? walked + 1 : walked;
  }

  /** Likewise. */
  private int addMembers(Map<?, ?> map, Demand demand) {
    int walked = 0;
    if (demand.members > 0) {
      Iterator<? extends Map.Entry<?, ?>> members = map.entrySet().iterator();
      for (; walked < demand.members && members.hasNext(); walked++) {
        Map.Entry<?, ?> member = members.next();
        String key = Values.keyOf(member);
        add(0, addText(key), member.getValue(), demand.ofMember(key));
      }
      if (!members.hasNext()) {
        return walked;
      }
    }
    for (int index = 0; index < demand.names.length; index++) {
      String name = demand.names[index];
      Object value = map.get(name);
      if (value != null || map.containsKey(name)) {
        add(Tag.NAMED, demand.firstName + index, value, demand.demands[index]);
      } else {
        addEntry(Tag.NAMED | Tag.ABSENT, demand.firstName + index, 0, null);
      }
    }
    return walked + 1;
  }

  private void add(int flag, long key, Object value, Demand demand) {
    int tag;
    long word = 0;
    if (value instanceof String string) {
      tag = Tag.STRING;
      word = isShapeOnly ? 0 : addText(string);
    } else if (value instanceof Number number) {
      if (isShapeOnly) {
        tag = Tag.NUMBER;
      } else if (number instanceof Integer
          || number instanceof Long big && big != big.intValue()) {
        tag = Tag.INTEGER;
        word = number.longValue();
      } else if (number instanceof Double real && isPlain(real)) {
        tag = Tag.DOUBLE;
        word = Double.doubleToRawLongBits(real);
      } else {
        // As text, it has Java's spelling, and keeps its class if it is only moved.
        tag = Tag.NUMBER;
        word = addText(Values.spell(number));
      }
    } else if (value instanceof Boolean truth) {
      tag = Tag.BOOLEAN;
      word = truth ? 1 : 0;
    } else if (value == null) {
      tag = Tag.NULL;
    } else {
      tag = Values.isMap(value) ? Tag.OBJECT : Tag.ARRAY;
      pending = new Pending(pending, count, demand, Values.deeper(depth));
    }
    addEntry(flag | tag, key, word, value);
  }

  /** Whether Java spells it without an exponent. */
  private static boolean isPlain(double real) {
    return Math.abs(real) >= 1e-3 && Math.abs(real) < 1e7 || real == 0;
  }

  private void addEntry(int tag, long key, long value, Object original) {
    int at = count * WORDS;
    if (at + WORDS > words.length) {
      words = Arrays.copyOf(words, grown(at + WORDS, MOST_WORDS));
    }
    if (count == originals.length) {
      originals = Arrays.copyOf(originals, 2 * count);
    }
    words[at] = tag;
    words[at + 1] = key;
    words[at + 2] = value;
    originals[count++] = original;
  }

  private long addText(String string) {
    int start = chars;
    int length = string.length();
    if (length > text.length - start) {
      text = Arrays.copyOf(text, grown((long) start + length, MOST_CHARS));
    }
    string.getChars(0, length, text, start);
    chars = start + length;
    return span(start, length);
  }

  private static long span(int start, int length) {
    return (long) start << Integer.SIZE | length;
  }

  private static int grown(long needed, int most) {
    if (needed > most) {
      throw new RemoldException(Kind.LIMIT, "what the spec reads is too large for a Java array");
    }
    return (int) Math.min(most, needed + needed / 2);
  }
}
