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

    //@ ensures false;
    void endless() { int i = 0; while (i >= 0) { i = 1; } } // NotProved: may not end

    //@ requires 0 <= n && n <= 12;
    //@ ensures \result >= 1;
    /*@ pure @*/ static int factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); } // Proved

    //@ requires 1 <= n && n <= 12;
    //@ ensures \result == factorial(n);
    int byRecursion(int n) { return n * factorial(n - 1); } // Proved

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
}

class Unset {
    int[] values;

    //@ ensures true;
    Unset() {} // NotProved: not assigned
}

class Outside {
    static int counter;

    //@ ensures \result > 0;
    double real(double a) { return a; } // NotTranslated: `double`

    //@ ensures true;
    int caught(int a) { try { return a; } finally { } } // NotTranslated: `try`

    //@ ensures \result == counter;
    int shared() { return counter; } // NotTranslated: static field

    //@ ensures \result;
    boolean identical(String text) { return text == text; } // NotTranslated: identity

    //@ ensure \result > 0;
    int misspelt() { return 0; } // NotTranslated: `ensure`

    //@ ensures true;
    int hidden(int a) { return /*@ assert false; @*/ a; } // NotTranslated: middle of a statement

    //@ ensures \result == 1;
    int overridden() { return 1; } // Proved

    //@ ensures \result == 1;
    int dispatched() { return overridden(); } // NotTranslated: overrides
}

class Heir extends Outside {
    @Override int overridden() { return 2; } // NotTranslated: inherited
}
