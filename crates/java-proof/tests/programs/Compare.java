import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;

/**
 * Calls each method of `Made`, and its translation as Dafny has compiled that, on the same inputs.
 * It prints a line for each call on which they differ, and then how many calls gave a value.
 */
final class Compare {
    private static final int CALLS = 200;
    private static final long[] EDGES = {
        Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, 127, -128, 31, 32, 64, 65535, 1L << 32,
    };

    public static void main(String[] arguments) throws Exception {
        Method[] translations = Class.forName("_System.__default").getDeclaredMethods();
        int compared = 0;
        for (Method own : Class.forName("Made").getDeclaredMethods()) {
            String prefix = own.getName() + "_kmethod";
            Method translated = Arrays.stream(translations).filter(other -> other.getName().startsWith(prefix)).findAny().get();
            Random random = new Random(own.getName().hashCode());
            for (int i = 0; i < CALLS; i++) {
                Object[] inputs = {(int) number(random), (int) number(random), number(random), (byte) number(random), (char) number(random)};
                Object expected = outcome(own, inputs);
                // The last parameter is the object that holds the static fields.
                Object[] values = Arrays.copyOf(Arrays.stream(inputs).map(Compare::unbounded).toArray(), inputs.length + 1);
                values[inputs.length] = translated.getParameterTypes()[inputs.length].getConstructor().newInstance();
                Object found = outcome(translated, values);
                // The JVM says nothing of an overflow, at which the translation halts.
                if (found.getClass().getSimpleName().equals("DafnyHaltException")) continue;
                if (expected instanceof Throwable && found instanceof Throwable) continue;
                compared++;
                if (!expected.toString().equals(found.toString())) {
                    System.out.println(own.getName() + Arrays.toString(inputs) + ": " + expected + " in Java, but " + found);
                }
            }
        }
        System.out.println(compared);
    }

    private static long number(Random random) {
        return random.nextInt(6) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextInt(21) - 8;
    }

    private static BigInteger unbounded(Object value) {
        return BigInteger.valueOf(value instanceof Character unit ? unit : ((Number) value).longValue());
    }

    private static Object outcome(Method method, Object[] inputs) throws IllegalAccessException {
        try {
            return method.invoke(null, inputs);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        }
    }
}
