import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** What the clauses of one call can see. */
final class Call {
    final Classes classes;
    final Class<?> owner;
    /** Whether integers wrap round as in Java, or are unbounded as in JML. */
    final boolean wraps;
    /** The parameters, `this` and the result. */
    final Map<String, Clause.Value> variables = new HashMap<>();
    /** A value, or the exception that evaluating it threw. */
    private final Map<Clause.Node, Object> olds = new IdentityHashMap<>();
    /** Each array among the parameters, as it was on entry. */
    private final Map<String, Clause.Value> arrays = new HashMap<>();

    Call(Classes classes, Class<?> owner, boolean wraps) {
        this.classes = classes;
        this.owner = owner;
        this.wraps = wraps;
    }

    void keepArrays() {
        variables.forEach((name, value) -> {
            if (!value.type().isArray()) return;
            int length = Array.getLength(value.raw());
            Object copy = Array.newInstance(value.type().getComponentType(), length);
            System.arraycopy(value.raw(), 0, copy, 0, length);
            arrays.put(name, new Clause.Value(copy, value.type()));
        });
    }

    /** For an `old` under a quantifier, which cannot be evaluated ahead of the call. */
    Call withKeptArrays() {
        Call before = new Call(classes, owner, wraps);
        before.variables.putAll(variables);
        before.variables.putAll(arrays);
        return before;
    }

    void remember(Clause.Node node) {
        try {
            olds.put(node, node.evaluate(this));
        } catch (Exception undefined) {
            // That is a fault only if the clause goes on to use it.
            olds.put(node, undefined);
        }
    }

    Clause.Value old(Clause.Node node) throws Exception {
        if (olds.get(node) instanceof Exception undefined) throw undefined;
        return (Clause.Value) olds.get(node);
    }
}
