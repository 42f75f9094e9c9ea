import com.bazaarvoice.jolt.Chainr;
import com.bazaarvoice.jolt.Modifier;
import com.bazaarvoice.jolt.common.Optional;
import com.bazaarvoice.jolt.common.PathEvaluatingTraversal;
import com.bazaarvoice.jolt.modifier.function.Function;
import com.bazaarvoice.jolt.modifier.function.FunctionEvaluator;
import com.bazaarvoice.jolt.shiftr.ShiftrTraversr;
import com.bazaarvoice.jolt.traversr.Traversr;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * JOLT, altered once a spec is loaded so that every write stores a copy made of ordinary lists.
 * Where only this agrees with remold, shared storage is proved to be the whole difference.
 */
@SuppressWarnings("deprecation")
final class RepairedJolt {
  /** A call of one of modify's functions. */
  record Call(String name, Object arguments) {}

  final List<Call> calls = new ArrayList<>();

  Chainr load(Object spec) throws ReflectiveOperationException {
    Chainr chain = Chainr.fromSpec(spec);
    repair(chain);
    return chain;
  }

  private void repair(Object node) throws ReflectiveOperationException {
    if (node instanceof Map<?, ?> nodes) {
      repair(nodes.values());
    } else if (node instanceof Collection<?> nodes) {
      for (Object child : nodes) {
        repair(child);
      }
    } else if (node instanceof PathEvaluatingTraversal) {
      Field writer = field(PathEvaluatingTraversal.class, "traversr");
      writer.set(node, copying((Traversr<?>) writer.get(node)));
    } else if (node instanceof FunctionEvaluator) {
      Field function = field(FunctionEvaluator.class, "function");
      function.set(node, copying((Function) function.get(node)));
    } else if (node instanceof Modifier) {
      repair(field(Modifier.class, "rootSpec").get(node));
    } else {
      for (Field field : node.getClass().getDeclaredFields()) {
        if (field.getName().matches("transform|rootSpec|\\w+(Children|List|Writers)")) {
          field.setAccessible(true);
          repair(field.get(node));
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static Traversr<Object> copying(Traversr<?> writer) {
    return new ShiftrTraversr<Object>("unused") {
      @Override
      public Optional<Object> set(Object tree, List<String> keys, Object value) {
        return ((Traversr<Object>) writer).set(tree, keys, Documents.copy(value));
      }
    };
  }

  /** A lookup or a constant has no function. */
  private Function copying(Function function) {
    Function inner = function == null ? Function.isPresent : function;
    return arguments -> {
      calls.add(new Call(inner.getClass().getSimpleName(), Documents.copy(arguments)));
      Optional<Object> result = inner.apply(((List<?>) Documents.copy(arguments)).toArray());
      return result.isPresent() ? Optional.of(Documents.copy(result.get())) : result;
    };
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
