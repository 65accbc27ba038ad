import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JML clause that can be evaluated. It shares no code with what wrote the clause. */
final class Clause {
    private static final Pattern TOKEN = Pattern.compile(
        "\"(?:\\\\.|[^\"])*\"|'(?:\\\\.|[^'])'|\\.?\\d[\\w.]*|\\\\?[\\p{L}_$][\\p{L}\\w$]*|<==>|==>|>>>|>>|<<|&&|\\|\\||[=!<>]=|\\S");
    private static final List<List<String>> LEVELS = List.of(
        List.of("<==>"), List.of("==>"), List.of("||"), List.of("&&"), List.of("|"), List.of("^"), List.of("&"),
        List.of("==", "!="), List.of("<", "<=", ">", ">=", "instanceof"), List.of(">>", ">>>", "<<"),
        List.of("+", "-"), List.of("*", "/", "%"));
    private static final List<Class<?>> NUMERIC =
        List.of(byte.class, short.class, char.class, int.class, long.class, float.class, double.class);
    private static final List<String> QUANTIFIERS = List.of("\\forall", "\\exists", "\\sum", "\\num_of");
    /** A bound variable gets the values between these. */
    private static final int LOWEST = -50, HIGHEST = 300;

    /** The range of a quantifier goes beyond the values that are tried. */
    static final class Undecided extends Exception {}

    interface Node {
        Value evaluate(Call call) throws Exception;
    }

    /** A value with its static type. An integer of any type is held as a BigInteger. */
    record Value(Object raw, Class<?> type) {
        static Value of(Object raw, Class<?> type) {
            if (type == char.class) return new Value(BigInteger.valueOf((Character) raw), type);
            if (isInteger(type)) return new Value(BigInteger.valueOf(((Number) raw).longValue()), type);
            return new Value(raw, type);
        }

        boolean isTrue() { return (Boolean) raw; }
        BigInteger integer() { return (BigInteger) raw; }
        Number number() { return (Number) raw; }
    }

    /** What stands ahead of a static member. */
    private record ClassName(Class<?> named) {}

    final String text;
    final boolean isPrecondition;
    /** The operand of each `old`, which has to be evaluated before the call. */
    final List<Node> olds = new ArrayList<>();
    final Node condition;
    private final List<String> tokens = new ArrayList<>();
    private int at = 1;
    private int quantifiersOpen;

    Clause(String text) {
        this.text = text;
        for (Matcher found = TOKEN.matcher(text); found.find(); ) tokens.add(found.group());
        isPrecondition = tokens.get(0).equals("requires");
        condition = expression();
        expect(";");
    }

    private boolean eat(String token) {
        if (!tokens.get(at).equals(token)) return false;
        at++;
        return true;
    }

    private void expect(String token) {
        if (!eat(token)) throw new IllegalArgumentException("No " + token + " in " + text);
    }

    private Node expression() {
        Node test = binary(0);
        if (!eat("?")) return test;
        Node then = expression();
        expect(":");
        Node otherwise = expression();
        return call -> (test.evaluate(call).isTrue() ? then : otherwise).evaluate(call);
    }

    private Node binary(int level) {
        if (level == LEVELS.size()) return unary();
        Node whole = binary(level + 1);
        while (LEVELS.get(level).contains(tokens.get(at))) {
            String operator = tokens.get(at++);
            Node left = whole, right = binary(operator.equals("==>") ? level : level + 1);
            whole = call -> operate(call, operator, left.evaluate(call), right);
        }
        return whole;
    }

    private Node unary() {
        if (eat("!")) {
            Node operand = unary();
            return call -> truth(!operand.evaluate(call).isTrue());
        }
        if (eat("~")) {
            Node operand = unary();
            return call -> operate(call, "^", Value.of(-1, int.class), operand);
        }
        if (eat("-")) {
            Node operand = unary();
            return call -> negate(call, operand.evaluate(call));
        }
        for (Class<?> type : NUMERIC) {
            if (tokens.get(at).equals("(") && tokens.get(at + 1).equals(type.getName())) {
                at += 3;
                Node operand = unary();
                return call -> cast(call, operand.evaluate(call), type);
            }
        }
        return postfix();
    }

    private Node postfix() {
        Node whole = primary();
        while (true) {
            Node object = whole;
            if (eat("[")) {
                Node index = expression();
                expect("]");
                whole = call -> {
                    Object array = object.evaluate(call).raw();
                    Object element = Array.get(array, index.evaluate(call).integer().intValueExact());
                    return Value.of(element, array.getClass().getComponentType());
                };
            } else if (eat(".")) {
                String name = tokens.get(at++);
                if (eat("(")) {
                    List<Node> arguments = new ArrayList<>();
                    for (; !eat(")"); eat(",")) arguments.add(expression());
                    whole = call -> invoke(call, object.evaluate(call), name, arguments);
                } else {
                    whole = call -> select(call, object.evaluate(call), name);
                }
            } else {
                return whole;
            }
        }
    }

    private Node primary() {
        String token = tokens.get(at++);
        if (token.equals("(")) {
            Node inner = QUANTIFIERS.contains(tokens.get(at)) ? quantifier() : expression();
            expect(")");
            return inner;
        }
        if (token.equals("\\old")) {
            Node inner = primary();
            if (quantifiersOpen > 0) return call -> inner.evaluate(call.withKeptArrays());
            olds.add(inner);
            return call -> call.old(inner);
        }
        if (token.equals("\\fresh")) {
            primary();
            return call -> truth(true);
        }
        Value literal = literal(token);
        if (literal != null) return call -> literal;
        return call -> {
            Value variable = call.variables.get(token);
            if (variable != null) return variable;
            Field field = field(call.owner, token);
            if (field != null) return Value.of(field.get(call.variables.get("this").raw()), field.getType());
            return new Value(new ClassName(call.classes.named(call.owner, token)), null);
        };
    }

    private Node quantifier() {
        String word = tokens.get(at++);
        expect("int");
        List<String> names = new ArrayList<>();
        for (; !eat(";"); eat(",")) names.add(tokens.get(at++));
        quantifiersOpen++;
        Node range = expression();
        expect(";");
        Node body = expression();
        quantifiersOpen--;
        return call -> {
            List<Value> values = new ArrayList<>();
            collect(call, names, range, body, values);
            long trues = values.stream().filter(value -> Boolean.TRUE.equals(value.raw())).count();
            return switch (word) {
                case "\\forall" -> truth(trues == values.size());
                case "\\exists" -> truth(trues > 0);
                case "\\num_of" -> Value.of(trues, long.class);
                default -> new Value(values.stream().map(Value::integer).reduce(BigInteger.ZERO, BigInteger::add), long.class);
            };
        };
    }

    /** The values of the body, wherever the range holds. Several variables get few values each. */
    private static void collect(Call call, List<String> names, Node range, Node body, List<Value> values) throws Exception {
        int shrink = names.size() > 1 ? 20 : 1, low = LOWEST / shrink, width = HIGHEST / shrink - low + 1;
        for (int count = 0; count < Math.pow(width, names.size()); count++) {
            boolean isAtEdge = false;
            for (int i = 0, rest = count; i < names.size(); i++, rest /= width) {
                call.variables.put(names.get(i), Value.of(low + rest % width, int.class));
                isAtEdge |= rest % width == 0 || rest % width == width - 1;
            }
            if (!range.evaluate(call).isTrue()) continue;
            if (isAtEdge) throw new Undecided();
            values.add(body.evaluate(call));
        }
        names.forEach(call.variables::remove);
    }

    private static Value literal(String token) {
        char first = token.charAt(0), last = Character.toLowerCase(token.charAt(token.length() - 1));
        if (token.equals("null")) return new Value(null, Object.class);
        if (token.equals("true") || token.equals("false")) return truth(token.equals("true"));
        if (first == '"' || first == '\'') {
            String inner = token.substring(1, token.length() - 1).translateEscapes();
            return first == '"' ? new Value(inner.intern(), String.class) : Value.of(inner.charAt(0), char.class);
        }
        if (!Character.isDigit(first) && first != '.') return null;
        if (last == 'l') return Value.of(Long.parseLong(token.substring(0, token.length() - 1)), long.class);
        if (last == 'f') return new Value(Float.parseFloat(token), float.class);
        if (token.matches("\\d+")) return Value.of(Integer.parseInt(token), int.class);
        return new Value(Double.parseDouble(token), double.class);
    }

    private static Value operate(Call call, String operator, Value left, Node rest) throws Exception {
        switch (operator) {
            case "==>": return left.isTrue() ? rest.evaluate(call) : truth(true);
            case "&&": return left.isTrue() ? rest.evaluate(call) : left;
            case "||": return left.isTrue() ? left : rest.evaluate(call);
            default: break;
        }
        Value right = rest.evaluate(call);
        if (right.raw() instanceof ClassName type) return truth(type.named().isInstance(left.raw()));
        if (left.type().isPrimitive() != right.type().isPrimitive()) {
            throw new IllegalArgumentException("A box is compared with a primitive value");
        }
        if (!left.type().isPrimitive()) return truth((left.raw() == right.raw()) == operator.equals("=="));
        if (left.type() == boolean.class) return truth(logic(operator, left.isTrue(), right.isTrue()));
        Class<?> type = promoted(left.type(), operator.matches(">>>?|<<") ? int.class : right.type());
        if (isInteger(type)) return arithmetic(call, operator, left.integer(), right.integer(), type);
        double a = cast(call, left, type).number().doubleValue(), b = cast(call, right, type).number().doubleValue();
        if (Double.isNaN(a) || Double.isNaN(b)) return truth(operator.equals("!="));
        return truth(compare(operator, a == b ? 0 : Double.compare(a, b)));
    }

    private static boolean logic(String operator, boolean a, boolean b) {
        return switch (operator) {
            case "&" -> a & b;
            case "|" -> a | b;
            case "==", "<==>" -> a == b;
            default -> a != b;
        };
    }

    private static Value arithmetic(Call call, String operator, BigInteger a, BigInteger b, Class<?> type) {
        BigInteger result = switch (operator) {
            case "+" -> a.add(b);
            case "-" -> a.subtract(b);
            case "*" -> a.multiply(b);
            case "/" -> a.divide(b);
            case "%" -> a.remainder(b);
            case "&" -> a.and(b);
            case "|" -> a.or(b);
            case "^" -> a.xor(b);
            case ">>" -> a.shiftRight(b.intValueExact());
            case ">>>" -> BigInteger.valueOf(type == long.class ? a.longValue() >>> b.intValue() : a.intValue() >>> b.intValue());
            case "<<" -> BigInteger.valueOf(type == long.class ? a.longValue() << b.intValue() : a.intValue() << b.intValue());
            default -> null;
        };
        if (result == null) return truth(compare(operator, a.compareTo(b)));
        return call.wraps ? Value.of(narrowed(result, type), type) : new Value(result, type);
    }

    private static boolean compare(String operator, int order) {
        return switch (operator) {
            case "==" -> order == 0;
            case "!=" -> order != 0;
            case "<" -> order < 0;
            case "<=" -> order <= 0;
            case ">" -> order > 0;
            case ">=" -> order >= 0;
            default -> throw new IllegalArgumentException("Floating-point arithmetic");
        };
    }

    private static Value negate(Call call, Value value) {
        if (value.raw() instanceof Float number) return new Value(-number, float.class);
        if (value.raw() instanceof Double number) return new Value(-number, double.class);
        return arithmetic(call, "-", BigInteger.ZERO, value.integer(), promoted(value.type(), int.class));
    }

    /** With unbounded integers, a cast that changes the value is an error. */
    private static Value cast(Call call, Value value, Class<?> type) {
        Value result = Value.of(narrowed(value.number(), type), type);
        if (!call.wraps && isInteger(type) && !result.raw().equals(value.raw())) {
            throw new ArithmeticException(value.raw() + " is no " + type);
        }
        return result;
    }

    private static Object narrowed(Number number, Class<?> type) {
        if (type == byte.class) return number.byteValue();
        if (type == short.class) return number.shortValue();
        if (type == char.class) return (char) number.intValue();
        if (type == int.class) return number.intValue();
        if (type == long.class) return number.longValue();
        if (type == float.class) return number.floatValue();
        return number.doubleValue();
    }

    private static Value select(Call call, Value object, String name) throws Exception {
        if (object.raw() instanceof ClassName owner) {
            Field field = field(owner.named(), name);
            if (field != null) return Value.of(field.get(null), field.getType());
            return new Value(new ClassName(Class.forName(owner.named().getName() + "$" + name)), null);
        }
        if (object.raw().getClass().isArray()) return Value.of(Array.getLength(object.raw()), int.class);
        Field field = field(object.type(), name);
        return Value.of(field.get(object.raw()), field.getType());
    }

    private static Field field(Class<?> type, String name) {
        if (type == null) return null;
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name) && field.trySetAccessible()) return field;
        }
        for (Class<?> parent : type.getInterfaces()) {
            if (field(parent, name) != null) return field(parent, name);
        }
        return field(type.getSuperclass(), name);
    }

    /** Calls the overload with the narrowest parameters that takes the arguments. */
    private static Value invoke(Call call, Value object, String name, List<Node> nodes) throws Exception {
        List<Value> arguments = new ArrayList<>();
        for (Node node : nodes) arguments.add(node.evaluate(call));
        Class<?> owner = object.raw() instanceof ClassName type ? type.named() : object.type();
        if (owner == Object.class) owner = object.raw().getClass();
        Method best = null;
        for (Method method : owner.getMethods()) {
            boolean isWanted = method.getName().equals(name) && takes(method, arguments);
            if (isWanted && (best == null || width(method) < width(best))) best = method;
        }
        Object[] passed = new Object[arguments.size()];
        for (int i = 0; i < passed.length; i++) {
            Value argument = arguments.get(i);
            Class<?> wanted = best.getParameterTypes()[i];
            passed[i] = NUMERIC.contains(wanted) ? narrowed(cast(call, argument, wanted).number(), wanted) : argument.raw();
        }
        Object receiver = Modifier.isStatic(best.getModifiers()) ? null : object.raw();
        return Value.of(best.invoke(receiver, passed), best.getReturnType());
    }

    private static boolean takes(Method method, List<Value> arguments) {
        if (method.getParameterCount() != arguments.size()) return false;
        for (int i = 0; i < arguments.size(); i++) {
            Class<?> wanted = method.getParameterTypes()[i], own = arguments.get(i).type();
            Object raw = arguments.get(i).raw();
            boolean fits = own.isPrimitive()
                ? NUMERIC.indexOf(own) <= NUMERIC.indexOf(wanted)
                : !wanted.isPrimitive() && (raw == null || wanted.isInstance(raw));
            if (!fits) return false;
        }
        return true;
    }

    private static int width(Method method) {
        return Arrays.stream(method.getParameterTypes()).mapToInt(NUMERIC::indexOf).sum();
    }

    private static Class<?> promoted(Class<?> left, Class<?> right) {
        int widest = Math.max(NUMERIC.indexOf(left), NUMERIC.indexOf(right));
        return NUMERIC.get(Math.max(widest, NUMERIC.indexOf(int.class)));
    }

    private static boolean isInteger(Class<?> type) {
        return NUMERIC.subList(0, 5).contains(type);
    }

    private static Value truth(boolean value) {
        return new Value(value, boolean.class);
    }
}
