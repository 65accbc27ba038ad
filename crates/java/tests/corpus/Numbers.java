/** Overflow, conversions, boxing and NaN. */
public class Numbers {
    static final int LIMIT = 10;
    static int created;
    byte small;
    long total;
    double level;
    Integer boxed;

    static int sum(int a, int b) { return a + b; }
    static int next(int a) { return ++a; }
    static int same(int a) { return a++; }
    static int magnitude(int a) { return a < 0 ? -a : a; }
    static int libraryMagnitude(int a) { return Math.abs(a); }
    static int middle(int low, int high) { return (low + high) / 2; }
    static int quotient(int a, int b) { return a / b; }
    static int rest(int a, int b) { return a % b; }
    static long wideProduct(int a, int b) { long wide = a; return wide * b; }
    static long lateProduct(int a, int b) { return a * b; }
    static long shifted(int by) { long one = 1; return one << by; }
    static int halved(int a) { return a >> 1; }
    static int farShift(int a) { return a >> 33; }
    static int unsigned(int a) { return a >>> 1; }
    static int masked(int a) { return ~a & 0xFF | 0xFFFF0000; }
    static int octal() { return 010 + 0b11 + 1_0; }
    static int least() { return -2147483648; }
    static int wrappedConstant() { return Integer.MAX_VALUE + 1; }
    static int narrowed(long a) { return (int) a; }
    static byte toByte(int a) { return (byte) (a + 1); }
    static char upper(char c) { c -= 32; return c; }
    static int code(char c) { return c == '\n' ? '\u00e9' : c; }
    static boolean grows(int a) { return a + 1 > a; }
    static int sign(int a, int b) { if (a - b > 0) return 1; return 0; }
    static void fits(int from, int count) { if (from + count > LIMIT) throw new IllegalArgumentException(); }
    static int clamp(int a) { return Math.max(0, Math.min(a, LIMIT)); }
    static double third(double x) { return x / 3; }
    static double thirdOf(int n) { return third(n); }
    static double itself(double x) { return x; }
    static double opposite(double x) { return -x; }
    static double fromInt(int n) { return n; }
    static float roundedInt(int n) { return n; }
    static double fromLong(long n) { return n; }
    static double fromFloat() { return 0.1f; }
    static int truncated(double x) { return (int) x; }
    static int order(double a, double b) { if (a < b) return -1; return 1; }
    static void positive(double x) { if (x <= 0) throw new IllegalArgumentException(); }
    static boolean meets(int n, float x) { return n == x; }
    static boolean isItself(double x) { return x == x; }
    static double mixed(boolean first, int n, float x) { return first ? n : x; }
    static Object mixedBoxes(boolean first, Integer n, Long m) { return first ? n : m; }
    static boolean isSameBox(Integer a, int b) { Integer other = b; return a == other; }
    static boolean hasValue(Integer a, int b) { return a == b; }
    static Integer box(int a) { return a; }
    static Integer reboxed(Integer a) { int plain = a; return plain; }
    static Integer orZero(Integer a) { return a == null ? 0 : a; }
    static long unboxed(Integer a) { return a; }
    static int pick(long a) { return 1; }
    static int pick(Integer a) { return 2; }
    static int pick(Object a) { return 3; }
    static int pick(int... all) { return 4; }
    static int picksLong(int a) { return pick(a); }
    static int picksObject(Integer a) { Object any = a; return pick(any); }
    static int picksByCast(Integer a) { return pick((Object) a); }
    static int picksMany(int a) { return pick(a, a); }
    static long inferred(int a) { var copy = a; copy *= 2; return copy; }
    static int scaled(int a) { a *= 1.5; return a; }
    static int inOrder(int a) { return a++ + a * (a = 2); }
    static int compound(int a) { a += a = 3; return a; }
    static int serial() { return created++; }

    void step() { small++; }
    void add(int amount) { total += amount; }
    void setLevel(double level) { this.level = level; }
    void setWhole(int whole) { level = whole; }
    void keep(int a) { boxed = a; }
    void stepBox() { boxed++; }
}
