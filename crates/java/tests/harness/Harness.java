import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Calls methods on many inputs and evaluates their clauses, with Java's integers and with JML's.
 *
 * <p>The arguments are a folder of classes and a file with a line for each method: its title, what is
 * nullable, and its clauses, with tabs between them. It prints `broken` for each clause that a call
 * breaks, and `unreached` for each method that never returned.
 */
final class Harness {
    private static final int CALLS = 300;

    private final Classes classes;
    private final Executable member;
    private final List<String> nullable;
    private final List<Clause> clauses = new ArrayList<>();
    /** The first way in which each clause was broken. */
    private final Map<String, String> broken = new TreeMap<>();
    private boolean hasReturned;

    private Harness(Classes classes, Executable member, List<String> line) {
        this.classes = classes;
        this.member = member;
        nullable = List.of(line.get(1).split(" "));
        for (String text : line.subList(2, line.size())) clauses.add(new Clause(text));
        member.setAccessible(true);
    }

    public static void main(String[] arguments) throws Exception {
        Classes classes = new Classes(Path.of(arguments[0]));
        for (String text : Files.readAllLines(Path.of(arguments[1]))) {
            List<String> line = List.of(text.split("\t"));
            String title = line.get(0);
            Executable member = classes.titled(title);
            if (member == null) {
                System.out.println("unreached " + title);
                continue;
            }
            Harness harness = new Harness(classes, member, line);
            Random random = new Random(title.hashCode());
            for (int i = 0; i < CALLS; i++) harness.callOnce(new Inputs(classes, random));
            harness.broken.forEach((clause, how) -> System.out.println("broken " + title + ": " + clause + " " + how));
            if (!harness.hasReturned) System.out.println("unreached " + title);
        }
    }

    private void callOnce(Inputs inputs) throws Exception {
        Class<?> owner = member.getDeclaringClass();
        boolean hasReceiver = member instanceof Method && !Modifier.isStatic(member.getModifiers());
        Object receiver = hasReceiver ? inputs.object(owner, 0) : null;
        if (hasReceiver && receiver == null) return;
        Object[] arguments = inputs.arguments(member, 0);
        String given = "on " + Arrays.toString(Arrays.stream(arguments).map(Harness::show).toArray());
        List<Call> calls = List.of(enter(receiver, arguments, true), enter(receiver, arguments, false));
        List<Clause> unmet = new ArrayList<>();
        for (Call call : calls) {
            for (Clause clause : clauses) {
                if (clause.isPrecondition && !holds(clause, call, given)) {
                    unmet.add(clause);
                    break;
                }
            }
        }
        Object result;
        try {
            result = member instanceof Method method
                ? method.invoke(receiver, arguments)
                : ((Constructor<?>) member).newInstance(arguments);
        } catch (InvocationTargetException | InstantiationException | IllegalArgumentException thrown) {
            return;
        }
        hasReturned = true;
        for (Clause clause : unmet) broken.putIfAbsent(clause.text, "rules out a call that returns, " + given);
        for (Call call : calls) {
            if (member instanceof Method method) {
                call.variables.put("\\result", Clause.Value.of(result, method.getReturnType()));
            } else {
                call.variables.put("this", new Clause.Value(result, owner));
            }
            for (Clause clause : clauses) {
                if (!clause.isPrecondition && !holds(clause, call, given)) broken.putIfAbsent(clause.text, "is false " + given);
            }
        }
        checkDefaults(result, given);
    }

    private Call enter(Object receiver, Object[] arguments, boolean wraps) {
        Call call = new Call(classes, member.getDeclaringClass(), wraps);
        call.variables.put("this", new Clause.Value(receiver, call.owner));
        Parameter[] parameters = member.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            call.variables.put(parameters[i].getName(), Clause.Value.of(arguments[i], parameters[i].getType()));
        }
        for (Clause clause : clauses) clause.olds.forEach(call::remember);
        return call;
    }

    private boolean holds(Clause clause, Call call, String given) {
        try {
            return clause.condition.evaluate(call).isTrue();
        } catch (Exception undefined) {
            broken.putIfAbsent(clause.text, "is undefined (" + undefined + ") " + given);
            return false;
        }
    }

    /** JML takes a result, and the fields of a new object, not to be null unless they are marked. */
    private void checkDefaults(Object result, String given) throws IllegalAccessException {
        if (member instanceof Method method) {
            if (method.getReturnType() != void.class) checkNotNull("\\result", result, given);
            return;
        }
        Class<?> owner = member.getDeclaringClass();
        for (Field field : owner.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || field.isSynthetic() || owner.isRecord()) continue;
            field.setAccessible(true);
            checkNotNull(owner.getSimpleName() + "." + field.getName(), field.get(result), given);
        }
    }

    private void checkNotNull(String name, Object value, String given) {
        boolean hasNull = value == null || (value instanceof Object[] array && Arrays.asList(array).contains(null));
        if (hasNull && !nullable.contains(name)) broken.putIfAbsent(name, "is null and not nullable " + given);
    }

    /** Without calling the corpus's own `toString`, which may have effects. */
    private static String show(Object value) {
        boolean isPlain = value == null || value.getClass().getName().startsWith("java.lang.");
        return isPlain ? String.valueOf(value).replace('\n', ' ') : value.getClass().getSimpleName();
    }
}
