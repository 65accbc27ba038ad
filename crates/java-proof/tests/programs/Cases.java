import java.util.Arrays;

/** The comment after each method's header says what is to become of it, and words of the reason. */
class Arithmetic {
    //@ ensures true;
    int sum(int a, int b) { return a + b; } // NotProved: `a + b` may overflow

    //@ ensures true;
    byte step(byte small) { small++; return small; } // NotProved: overflow the type `byte`

    //@ requires b != 0;
    int quotient(int a, int b) { return a / b; } // NotProved: `a / b` may overflow

    //@ ensures true;
    int remainder(int a, int b) { return a % b; } // NotProved: divisor may be 0

    //@ ensures \result >= 0;
    int euclidean(int a) { return a % 2; } // NotProved: `ensures \result >= 0` may not hold

    //@ ensures \result >= 0;
    int absolute(int a) { return Math.abs(a); } // NotProved: overflow

    //@ ensures true;
    boolean strict(int[] all) { return all.length > 0 & all[0] > 0; } // NotProved: index

    //@ ensures \result == a;
    int changed(int a) { a = 0; return a; } // NotProved: may not hold

    //@ ensures (\exists int k; k > a);
    void larger(int a) {} // NotProved: may not hold

    //@ requires a < 0 && a > 0;
    //@ ensures \result == 1;
    int impossible(int a) { return 0; } // Vacuous

    //@ ensures \result > 0;
    int assumed(int a) { /*@ assume a > 0; @*/ return a; } // Conditional: an `assume`

    //@ requires a > 1;
    //@ ensures \result > 0;
    int needless(int a) { /*@ assume a > 0; @*/ return a; } // Proved

    //@ old int next = a + 1;
    //@ ensures \result == next;
    int successor(int a) { return a + 1; } // Conditional: fitting the type

    //@ ensures false;
    void endless() { int i = 0; while (i >= 0) { i = 1; } } // NotProved: may not end

    //@ requires 0 <= n && n <= 12;
    //@ ensures \result >= 1;
    /*@ pure @*/ static int factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); } // Proved

    //@ requires 1 <= n && n <= 12;
    //@ ensures \result == factorial(n);
    int byRecursion(int n) { return n * factorial(n - 1); } // Proved

    //@ requires 0 <= k && k <= n && n <= 12;
    //@ old Arithmetic tools = new Arithmetic();
    //@ ensures \result == tools.factorial(k) * tools.factorial(n - k);
    int product(int n, int k) { return factorial(k) * factorial(n - k); } // Proved

    //@ ensures true;
    int careless(int n) { return factorial(n); } // NotProved: A call may break
}

class Frames {
    //@ requires a.length > 0 && b.length > 0;
    //@ ensures a[0] == 1;
    void aliased(int[] a, int[] b) { a[0] = 1; b[0] = 2; } // NotProved: may not hold

    //@ requires a.length > 1;
    //@ assignable a[0];
    void beyond(int[] a) { int[] same = a; same[1] = 0; } // NotProved: `assignable a[0]`

    //@ requires a.length > 0;
    /*@ pure @*/ void impure(int[] a) { a[0] = 1; } // NotProved: not allowed to

    //@ ensures \result == 0;
    int unchecked(/*@ nullable @*/ int[] a) { return 0 * a.length; } // NotProved: null

    //@ ensures true;
    int[] nothing() { return null; } // NotProved: null

    //@ requires a.length > 1;
    //@ ensures a[0] <= a[1];
    void sorted(int[] a) { Arrays.sort(a); } // Conditional: `Arrays.sort`

    //@ requires m.length > 1 && m[0].length > 0 && m[1].length > 0;
    //@ assignable m[*][*];
    void corner(int[][] m) { m[0][0] = 1; } // Proved

    //@ requires m.length > 1 && m[0].length > 0 && m[1].length > 0;
    //@ assignable m[0][*];
    void otherRow(int[][] m) { m[1][0] = 1; } // NotProved: `assignable m[0][*]`

    //@ ensures true;
    void listed(int[] a) { // Proved
        //@ maintaining 0 <= i; loop_writes a[*];
        for (int i = 0; i < a.length; i++) { a[i] = 0; System.out.printf("%d%%%n", i); }
    }

    //@ ensures true;
    void unlisted(int[] a, int n) { /*@ loop_writes a[*]; @*/ while (n > 0) n--; } // NotTranslated: `loop_writes`

    //@ ensures true;
    void misprinted() { System.out.printf("%d", "one"); } // NotTranslated: format

    int first(int[] a) { return a[0]; }

    //@ ensures true;
    int throughHelper(int[] a) { return first(a); } // NotProved: It uses `Frames.first(int[])`
}

class Account {
    private int balance;
    private final int[] history = new int[2];
    //@ invariant balance >= 0 && history.length == 2;

    //@ normal_behavior requires start >= 0; ensures balance == start;
    //@ also exceptional_behavior requires start < 0; signals_only IllegalArgumentException;
    Account(int start) { // Proved
        if (start < 0) throw new IllegalArgumentException("No debts: " + start);
        balance = start;
    }

    //@ requires 0 <= amount && amount <= balance;
    //@ assignable balance, history[*];
    //@ ensures balance == \old(balance) - amount;
    void take(int amount) { history[0] = balance; balance -= amount; } // Proved

    void overdraw() { balance = -1; } // NotProved: `invariant balance >= 0

    //@ normal_behavior ensures \result == 3;
    static int client() { Account own = new Account(5); own.take(2); return own.balance; } // Proved

    //@ normal_behavior ensures true;
    static void reckless(int start) { new Account(start); } // NotProved: may throw

    //@ signals_only IllegalStateException;
    static void otherKind(int start) { new Account(start); } // NotProved: `signals_only

    //@ ensures amount >= 0;
    //@ signals (IllegalStateException e) amount < 0 && balance == \old(balance);
    void reset(int amount) { if (amount < 0) throw new IllegalStateException(); balance = 0; } // Proved

    //@ signals (RuntimeException) amount < -1;
    void early(int amount) { if (amount < 0) throw new IllegalStateException(); } // NotProved: `signals

    //@ normal_behavior ensures \result <==> start >= 0;
    static boolean opens(int start) { // Proved
        try { new Account(start); return true; }
        catch (IllegalArgumentException e) { System.out.println("No: " + e.getMessage()); return false; }
    }

    //@ normal_behavior ensures true;
    static void uncaught(int start) { try { new Account(start); } catch (IllegalStateException e) { } } // NotProved: may throw
}

class Unset {
    int[] values;

    //@ ensures true;
    Unset() {} // NotProved: not assigned
}

class Unnamed {
    String name;

    //@ ensures true;
    Unnamed() {} // NotProved: not assigned
}

class Searches {
    //@ ensures -1 <= \result && \result < a.length;
    /*@ pure @*/ static int zero(int[] a) { // Proved
        //@ maintaining 0 <= i;
        for (int i = 0; i < a.length; i++) if (a[i] == 0) return i;
        return -1;
    }

    //@ ensures \result <==> zero(a) >= 0;
    static boolean hasZero(int[] a) { return zero(a) != -1; } // Proved

    //@ ensures \result == 1;
    /*@ pure @*/ static int liar() { for (int i = 0; i < 1; i++) { } return 0; } // NotProved: may not hold

    //@ ensures liar() == 1;
    static void believer() { } // NotProved: It uses `Searches.liar()`

    //@ requires a.length > 0;
    //@ ensures \result == (\max int k; 0 <= k && k < a.length; a[k]) && \result >= a[0];
    static int largest(int[] a) { // Proved
        int best = Integer.MIN_VALUE;
        //@ maintaining 0 <= i && i <= a.length && best == (\max int k; 0 <= k && k < i; a[k]);
        for (int i = 0; i < a.length; i++) if (a[i] > best) best = a[i];
        return best;
    }

    //@ requires a.length > 0;
    //@ ensures \result == (\min int k; 0 <= k && k < a.length; a[k]);
    static int least(int[] a) { return a[0]; } // NotProved: may not hold
}

enum Light { RED, AMBER, GREEN }

class Crossing {
    static int cars;
    static final int[] WAITS = {3, 1, 2};
    //@ static invariant 0 <= cars && cars <= 9;

    //@ ensures \result != light;
    static Light next(Light light) { // Proved
        switch (light) { case RED: return Light.GREEN; case GREEN: return Light.AMBER; default: return Light.RED; }
    }

    static int waitAt(Light light) { return WAITS[light.ordinal()]; } // Proved

    //@ requires cars < 9;
    //@ assignable cars;
    //@ ensures cars == \old(cars) + 1;
    static void arrive() { cars++; } // Proved

    static void leave() { cars--; } // NotProved: `invariant 0 <= cars

    //@ requires cars == 0;
    //@ ensures cars == 0;
    static void unnoticed() { arrive(); } // NotProved: may not hold
}

class Tally {
    private int high, low;
    //@ in sum;
    //@ model int sum;
    //@ represents sum = high + low;
    //@ ghost int calls = 0;
    //@ constraint calls >= \old(calls);
    //@ initially calls == 0;

    Tally() { } // Proved

    //@ requires low < 9 && calls < 9;
    //@ assignable sum, calls;
    //@ ensures sum == \old(sum) + 1 && calls == \old(calls) + 1;
    void count() { /*@ ghost int before = calls; @*/ low++; /*@ set calls = before + 1; @*/ } // Proved

    void forget() { /*@ set calls = 0; @*/ } // NotProved: `constraint

    void meddle() { /*@ set low = 0; @*/ } // NotTranslated: anything but a ghost
}

class Names {
    /*@ nullable @*/ String nickname;

    //@ ensures nickname == name;
    void rename(String name) { nickname = name; } // Proved

    //@ ensures true;
    int careless() { return nickname.length(); } // NotProved: may be null

    //@ requires a.equals(b);
    //@ ensures \result;
    static boolean identical(String a, String b) { return a == b; } // NotProved: may not hold

    //@ requires name.length() < 9;
    //@ ensures \result.length() == name.length() + 1 && \result.startsWith(name);
    static String shout(String name) { return name + '!'; } // Proved
}

abstract class Shape {
    int side;
    //@ invariant 0 < side && side < 99;

    //@ requires 0 < side && side < 99;
    //@ ensures this.side == side;
    Shape(int side) { this.side = side; } // Proved

    //@ ensures \result >= side;
    /*@ pure @*/ abstract int perimeter();

    //@ assignable side;
    void shrink() { side = 1; } // Proved

    //@ ensures \result >= 3 * side;
    int fence() { return perimeter(); } // Proved

    //@ ensures \result == 4 * side;
    int onlySquares() { return perimeter(); } // NotProved: may not hold
}

class Square extends Shape {
    int moves;

    //@ ensures side == 2;
    Square() { super(2); } // Proved

    int perimeter() { return 4 * side; } // Proved

    void shrink() { super.shrink(); moves = 0; } // NotProved: `assignable side`

    //@ ensures \result == 8;
    static int client() { Shape shape = new Square(); return shape.perimeter(); } // Proved

    //@ ensures \result ==> other instanceof Square;
    public boolean equals(Object other) { return other instanceof Square && ((Square) other).side == side; } // Proved

    //@ ensures true;
    static Square forced(Shape shape) { return (Square) shape; } // NotProved
}

class Triangle extends Shape {
    Triangle() { super(0); } // NotProved: A call may break

    int perimeter() { return 3 * side; } // Proved
}

interface Positive {
    //@ requires given > 0;
    //@ ensures \result > given;
    long above(int given);
}

class Echo implements Positive {
    public long above(int value) { return value; } // NotProved: `ensures \result > given`
}

class Outside {
    //@ ensures \result > 0;
    double real(double a) { return a; } // NotTranslated: `double`

    //@ ensures true;
    int caught(int a) { try { return a; } finally { } } // NotTranslated: `finally`

    //@ ensure \result > 0;
    int misspelt() { return 0; } // NotTranslated: `ensure`

    //@ ensures true;
    int hidden(int a) { return /*@ assert false; @*/ a; } // NotTranslated: middle of a statement

    //@ ensures \result == 1;
    int overridden() { return 1; } // Proved

    //@ ensures \result == 1;
    int dispatched() { return overridden(); } // NotTranslated: overrides
}

class Heir<T> extends Outside {
    @Override int overridden() { return 2; } // NotProved: `ensures \result == 1`
}
