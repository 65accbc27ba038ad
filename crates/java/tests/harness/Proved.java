import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Runs methods whose contracts were proved: a call that meets the preconditions must return, and keep
 * the postconditions. It also measures how much each contract says.
 *
 * <p>The arguments are a folder of classes, and a file with a line for each method: its title and its
 * clauses, with tabs between them. It prints a line for each: `broken`, `unreached` if no input met the
 * preconditions, or `kept`. That has the share of altered outcomes which the postconditions reject, and
 * the number of small inputs which the preconditions rule out although the call returns.
 */
final class Proved {
    private static final int CALLS = 400;
    /** Larger numbers may overflow, which the JVM does not report. */
    private static final int SMALL = 127;
    /** A loop may make as many passes as a number says, so few calls get a large one. */
    private static final int CALLS_WITH_LARGE_NUMBERS = 40;
    private static final int MILLISECONDS_FOR_A_METHOD = 60_000;

    private final Classes classes;
    private final Method method;
    private final List<Clause> clauses;
    private final Random random;
    private int admitted, altered, rejected, ruledOut;
    private String fault;

    private Proved(Classes classes, Method method, List<String> clauses) {
        this.classes = classes;
        this.method = method;
        this.clauses = clauses.stream().map(Clause::new).toList();
        random = new Random(method.getName().hashCode());
        method.setAccessible(true);
    }

    public static void main(String[] arguments) throws Exception {
        Classes classes = new Classes(Path.of(arguments[0]));
        for (String text : Files.readAllLines(Path.of(arguments[1]))) {
            List<String> line = List.of(text.split("\t"));
            Proved run = new Proved(classes, (Method) classes.titled(line.get(0)), line.subList(1, line.size()));
            Thread thread = new Thread(run::callMany);
            thread.setDaemon(true);
            thread.start();
            thread.join(MILLISECONDS_FOR_A_METHOD);
            System.out.println(run.verdict(line.get(0), thread.isAlive()));
        }
    }

    private String verdict(String title, boolean hangs) {
        if (fault != null || hangs) return "broken " + title + ": " + (hangs ? "a call does not end" : fault);
        if (admitted == 0) return "unreached " + title;
        return "kept " + title + " calls=" + admitted + " rejects=" + 100 * rejected / Math.max(altered, 1) + "% rules_out=" + ruledOut;
    }

    private void callMany() {
        for (int i = 0; i < CALLS && fault == null; i++) {
            Inputs inputs = new Inputs(classes, random);
            Object receiver = Modifier.isStatic(method.getModifiers()) ? null : inputs.object(method.getDeclaringClass(), 0);
            Object[] arguments = inputs.arguments(method, 0);
            for (int at = 0; at < arguments.length; at++) {
                // The inputs have few numbers in the middle of their range.
                if (arguments[at] instanceof Integer && random.nextInt(4) == 0) arguments[at] = random.nextInt(300) - 40;
            }
            boolean isQuick = Arrays.stream(arguments).allMatch(value -> value != null && (value.getClass().isArray() || isSmall(value, 1000)));
            if (hasNull(arguments) || !(isQuick || i < CALLS_WITH_LARGE_NUMBERS)) continue;
            String given = Arrays.deepToString(arguments);
            try {
                callOnce(receiver, arguments);
            } catch (Clause.Undecided tooLarge) {
                continue;
            } catch (InvocationTargetException thrown) {
                fault = "throws " + thrown.getCause() + " on " + given;
            } catch (Exception broken) {
                fault = broken + " on " + given;
            }
        }
    }

    private void callOnce(Object receiver, Object[] arguments) throws Exception {
        Call call = new Call(classes, method.getDeclaringClass(), false);
        call.variables.put("this", new Clause.Value(receiver, call.owner));
        Parameter[] parameters = method.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            call.variables.put(parameters[i].getName(), Clause.Value.of(arguments[i], parameters[i].getType()));
        }
        call.keepArrays();
        for (Clause clause : clauses) clause.olds.forEach(call::remember);
        if (firstFalse(call, true) != null) {
            if (isSmall(arguments, SMALL) && returns(receiver, arguments)) ruledOut++;
            return;
        }
        Object result = method.invoke(receiver, arguments);
        call.variables.put("\\result", Clause.Value.of(result, method.getReturnType()));
        Clause broken = firstFalse(call, false);
        if (broken != null) throw new IllegalStateException(broken.text + " is false");
        admitted++;
        alter(call, result, arguments);
    }

    /** Changes the result or, of a method that has none, an array that it was given. */
    private void alter(Call call, Object result, Object[] arguments) throws Exception {
        Object outcome = result != null ? result : Arrays.stream(arguments).filter(value -> value.getClass().isArray()).findFirst().orElse(null);
        while (outcome instanceof Object[] rows) outcome = rows.length == 0 ? null : rows[random.nextInt(rows.length)];
        if (outcome == null || outcome instanceof String) return;
        if (!outcome.getClass().isArray()) {
            call.variables.put("\\result", Clause.Value.of(other(outcome), method.getReturnType()));
        } else if (Array.getLength(outcome) > 0) {
            int at = random.nextInt(Array.getLength(outcome));
            Array.set(outcome, at, other(Array.get(outcome, at)));
        } else {
            return;
        }
        altered++;
        try {
            if (firstFalse(call, false) != null) rejected++;
        } catch (RuntimeException undefined) {
            rejected++;
        }
    }

    private Object other(Object value) {
        int change = (1 + random.nextInt(random.nextBoolean() ? 2 : 20)) * (random.nextBoolean() ? 1 : -1);
        if (value instanceof Boolean truth) return !truth;
        if (value instanceof Character unit) return (char) (unit + change);
        if (value instanceof Byte number) return (byte) (number + change);
        if (value instanceof Short number) return (short) (number + change);
        if (value instanceof Integer number) return number + change;
        return (Long) value + change;
    }

    private Clause firstFalse(Call call, boolean amongPreconditions) throws Exception {
        for (Clause clause : clauses) {
            if (clause.isPrecondition == amongPreconditions && !clause.condition.evaluate(call).isTrue()) return clause;
        }
        return null;
    }

    private boolean returns(Object receiver, Object[] arguments) throws IllegalAccessException {
        try {
            method.invoke(receiver, arguments);
            return true;
        } catch (InvocationTargetException thrown) {
            return false;
        }
    }

    private static boolean hasNull(Object value) {
        return value == null || (value instanceof Object[] all && Arrays.stream(all).anyMatch(Proved::hasNull));
    }

    private static boolean isSmall(Object value, int limit) {
        if (value instanceof Number number) return -limit <= number.longValue() && number.longValue() <= limit;
        List<Object> elements = new ArrayList<>();
        for (int i = 0; value.getClass().isArray() && i < Array.getLength(value); i++) elements.add(Array.get(value, i));
        return elements.stream().allMatch(element -> isSmall(element, limit));
    }
}
