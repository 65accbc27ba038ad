import java.io.File;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The compiled classes whose methods are called. */
final class Classes {
    final List<Class<?>> all = new ArrayList<>();

    Classes(Path folder) throws Exception {
        List<String> harness = List.of("Call", "Classes", "Clause", "Harness", "Inputs", "Proved");
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
                String name = folder.relativize(file).toString().replace(".class", "").replace(File.separatorChar, '.');
                if (!harness.contains(name.split("\\$")[0])) all.add(Class.forName(name));
            }
        }
    }

    /** The method or constructor with a title such as `Outer.Inner.put(T, int[])`, or null. */
    Executable titled(String title) {
        for (Class<?> type : all) {
            if (!title.startsWith(path(type) + ".")) continue;
            List<Executable> members = new ArrayList<>(List.of(type.getDeclaredMethods()));
            members.addAll(List.of(type.getDeclaredConstructors()));
            for (Executable member : members) {
                if (!member.isSynthetic() && title(member).equals(withoutOuterNames(title))) return member;
            }
        }
        return null;
    }

    /** What a simple name means inside a class. */
    Class<?> named(Class<?> scope, String name) throws ClassNotFoundException {
        for (Class<?> outer = scope; outer != null; outer = outer.getEnclosingClass()) {
            for (Class<?> member : outer.getDeclaredClasses()) {
                if (member.getSimpleName().equals(name)) return member;
            }
        }
        for (Class<?> type : all) {
            if (type.getSimpleName().equals(name)) return type;
        }
        for (String prefix : List.of("java.lang.", "java.util.", "java.io.")) {
            Class<?> found = Class.forName(Object.class.getModule(), prefix + name);
            if (found != null) return found;
        }
        throw new ClassNotFoundException(name);
    }

    private static String path(Class<?> type) {
        Class<?> outer = type.getEnclosingClass();
        return (outer == null ? "" : path(outer) + ".") + type.getSimpleName();
    }

    private static String title(Executable member) {
        List<String> types = new ArrayList<>();
        for (Type type : member.getGenericParameterTypes()) types.add(type.getTypeName().replaceAll("<.*>", ""));
        Class<?> owner = member.getDeclaringClass();
        String name = member instanceof Method ? member.getName() : owner.getSimpleName();
        return withoutOuterNames(path(owner) + "." + name + "(" + String.join(", ", types) + ")");
    }

    private static String withoutOuterNames(String title) {
        int parameters = title.indexOf('(');
        return title.substring(0, parameters) + title.substring(parameters).replaceAll("\\w+[.$]", "");
    }
}
