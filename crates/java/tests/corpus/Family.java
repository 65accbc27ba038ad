import java.util.Objects;

/** Overrides, hidden fields and constructors. */
public class Family {
    static int made;
    int age = 1;
    int twice = age * 2;
    String name;
    private final int[] marks = new int[2];
    private final String motto;

    Family() { this("none"); }
    Family(String motto) { this.motto = Objects.requireNonNull(motto); made++; }
    Family(int age) { this(); this.age = age; grow(); }

    void grow() { }
    int fee() { return 10; }
    int doubleFee() { return 2 * fee(); }
    final int fixed() { return 3; }
    int doubleFixed() { return 2 * fixed(); }
    int kept() { return age; }
    Family self() { return this; }
    Object token() { return new Object(); }
    String word() { return "word"; }
    void accept(String text) { text.length(); }
    void reset() { age = 0; }
    void resetAndGrow() { age = 0; grow(); }
    int mark(int i) { return marks[i]; }
    String motto() { return motto; }
    private int secret() { return 1; }
    int told() { return secret(); }
    static int kind() { return 1; }
    static int feeOf(Family any) { return any.fee(); }
    static int feeOfNew() { return new Child().fee(); }
    static int feeOfAnonymous() { return new Family() { int fee() { return 4; } }.fee(); }
    static int kindOf(Family any) { return any.kind(); }
    static int ageOf(Child child) { return ((Family) child).age; }

    static class Child extends Family {
        int age = 5;

        Child() { }
        Child(boolean isOld) { super(isOld ? 90 : 9); }

        @Override void grow() { super.age++; }
        @Override int fee() { return 7; }
        @Override int kept() { return age; }
        @Override Family self() { super.self(); return this; }
        @Override Object token() { return "token"; }
        @Override String word() { return null; }
        @Override void accept(String text) { }
        @Override void reset() { age = 0; }
        int secret() { return 2; }
        static int kind() { return 2; }
        int parentFee() { return super.fee(); }
        void resetParent() { super.reset(); }
    }

    static final class Last extends Child {
        int ownFee() { return doubleFee(); }
    }

    interface Sized {
        default int size() { return 0; }
        default boolean isEmpty() { return size() == 0; }
    }

    static class Plain {
        public int size() { return 2; }
    }

    static class Inherits extends Plain implements Sized { }

    static class Holder<T> {
        T held;

        int put(T item) { held = item; return 1; }
        T get() { return held; }
    }

    static class TextHolder extends Holder<String> {
        @Override int put(String item) { return 2; }
    }

    enum Coin {
        SMALL,
        LARGE { @Override int worth() { return 5; } };

        int worth() { return 1; }
        int twice() { return 2 * worth(); }
        boolean isSmall() { return this == SMALL; }
    }

    record Span(int from, int to) {
        Span { if (from > to) to = from; }

        int width() { return to - from; }
        static int endOf(int to) { return new Span(0, to).to; }
    }
}
