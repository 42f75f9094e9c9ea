import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** JSON as JOLT sees it: maps, lists and scalars. */
final class Documents {
  static final ObjectMapper JSON = new ObjectMapper();

  private Documents() {}

  static Object read(String text) throws JsonProcessingException {
    return copy(JSON.readValue(text, Object.class));
  }

  /** A copy that shares nothing, and in which every array is an ordinary list. */
  static Object copy(Object value) {
    return copy(value, scalar -> scalar);
  }

  static Object copy(Object value, UnaryOperator<Object> converter) {
    if (value instanceof Map<?, ?> members) {
      var copy = new LinkedHashMap<Object, Object>();
      members.forEach((key, member) -> copy.put(key, copy(member, converter)));
      return copy;
    }
    if (value instanceof List<?> elements) {
      var copy = new BoundedList();
      elements.forEach(element -> copy.add(copy(element, converter)));
      return copy;
    }
    return value instanceof Object[] elements
        ? copy(Arrays.asList(elements), converter)
        : converter.apply(value);
  }

  /** Ends a shift that appends to the very list that it walks. */
  private static final class BoundedList extends ArrayList<Object> {
    private static final long serialVersionUID = 1;
    private static final int LONGEST = 10_000;

    @Override
    public boolean add(Object element) {
      if (size() == LONGEST) {
        throw new IllegalStateException("a list grows without end");
      }
      return super.add(element);
    }
  }
}
