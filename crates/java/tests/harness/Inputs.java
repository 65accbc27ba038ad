import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Seeded values for one call: the edges of each range, nulls, subclasses, and objects met before. */
final class Inputs {
    private static final long[] EDGES = {
        Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE - 1, Long.MAX_VALUE, Long.MIN_VALUE,
        127, -128, 40, 1000, 65535, 16_777_217, 1L << 32, 'a', '\n',
    };
    private static final double[] FRACTIONS = {
        Double.NaN, 0.0, -0.0, 1, -1, 0.1, 2.5, 1e300, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };
    private static final String[] STRINGS = {"", "a", "ab", "a b", " ", "12", "yes", new String("a")};
    private static final int MOST_DEPTH = 3;
    private static final Map<Class<?>, List<Constructor<?>>> CONSTRUCTORS = new HashMap<>();

    private final Classes classes;
    private final Random random;
    /** Using these again is what makes two names mean one object. */
    private final List<Object> made = new ArrayList<>();

    Inputs(Classes classes, Random random) {
        this.classes = classes;
        this.random = random;
    }

    Object[] arguments(Executable member, int depth) {
        Class<?>[] types = member.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) arguments[i] = any(types[i], depth);
        return arguments;
    }

    /** Null if none could be made. */
    Object object(Class<?> type, int depth) {
        Object object = make(type, depth);
        if (object != null) made.add(object);
        if (object != null && classes.all.contains(object.getClass())) scramble(object, depth);
        return object;
    }

    private Object any(Class<?> type, int depth) {
        if (type.isPrimitive()) return primitive(type);
        if (random.nextInt(8) == 0) return null;
        List<Object> earlier = made.stream().filter(type::isInstance).toList();
        return !earlier.isEmpty() && random.nextInt(3) == 0 ? pick(earlier) : object(type, depth);
    }

    private Object primitive(Class<?> type) {
        long number = random.nextInt(4) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextInt(7) - 2;
        double fraction = FRACTIONS[random.nextInt(FRACTIONS.length)];
        if (type == boolean.class) return random.nextBoolean();
        if (type == byte.class) return (byte) number;
        if (type == short.class) return (short) number;
        if (type == char.class) return (char) number;
        if (type == int.class) return (int) number;
        if (type == long.class) return number;
        if (type == float.class) return (float) fraction;
        return fraction;
    }

    private Object make(Class<?> type, int depth) {
        Class<?> unboxed = MethodType.methodType(type).unwrap().returnType();
        String string = STRINGS[random.nextInt(STRINGS.length)];
        if (unboxed.isPrimitive()) return primitive(unboxed);
        if (type.isEnum()) return pick(List.of(type.getEnumConstants()));
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), random.nextInt(4));
            for (int i = 0; i < Array.getLength(array); i++) Array.set(array, i, any(type.getComponentType(), depth + 1));
            return array;
        }
        List<Object> fromLibrary = new ArrayList<>(List.of(
            string, new StringBuilder(string), primitive(int.class), new HashMap<>(Map.of("a", "b")),
            new ArrayList<>(List.of(STRINGS).subList(0, random.nextInt(3)))));
        fromLibrary.removeIf(object -> !type.isInstance(object));
        if (!fromLibrary.isEmpty() && (type != Object.class || random.nextBoolean())) return pick(fromLibrary);
        List<Constructor<?>> constructors = CONSTRUCTORS.computeIfAbsent(type, this::constructors);
        if (constructors.isEmpty() || depth > MOST_DEPTH) return null;
        Constructor<?> constructor = pick(constructors);
        try {
            return constructor.newInstance(arguments(constructor, depth + 1));
        } catch (ReflectiveOperationException refused) {
            return null;
        }
    }

    private List<Constructor<?>> constructors(Class<?> type) {
        List<Constructor<?>> found = new ArrayList<>();
        for (Class<?> own : classes.all) {
            if (type.isAssignableFrom(own) && !Modifier.isAbstract(own.getModifiers()) && !Enum.class.isAssignableFrom(own)) {
                found.addAll(List.of(own.getDeclaredConstructors()));
            }
        }
        found.forEach(constructor -> constructor.setAccessible(true));
        found.sort(Comparator.comparing(Constructor::toString));
        return found;
    }

    /** A private reference is left as the class's own code set it, since a contract may rely on that. */
    private void scramble(Object object, int depth) {
        for (Class<?> type = object.getClass(); classes.all.contains(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                boolean isOpen = field.getType().isPrimitive() || !Modifier.isPrivate(modifiers);
                if (!isOpen || Modifier.isFinal(modifiers) || random.nextInt(4) == 0) continue;
                try {
                    field.setAccessible(true);
                    field.set(object, any(field.getType(), depth + 2));
                } catch (IllegalAccessException refused) {
                    throw new IllegalStateException(refused);
                }
            }
        }
    }

    private <T> T pick(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }
}
