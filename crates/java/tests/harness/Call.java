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

    Call(Classes classes, Class<?> owner, boolean wraps) {
        this.classes = classes;
        this.owner = owner;
        this.wraps = wraps;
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
