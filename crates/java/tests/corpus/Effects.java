import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** Changes that are easy to miss: through other names, callbacks and implicit calls. */
public class Effects implements Iterable<String>, AutoCloseable {
    static int shared;
    int hits;
    int limit;
    int[] slots = new int[3];
    Effects peer;
    volatile int flag;
    final List<String> names = new ArrayList<>(List.of("x"));
    final Runnable tick = () -> hits++;

    final void hit() { hits++; }
    private void note(String name) { hits++; }
    private int take() { return hits--; }
    private Effects touched() { hits = 7; return this; }
    private RuntimeException failure() { hits = 9; return new RuntimeException(); }
    static void poke(Effects target) { target.hits = 5; }
    @Override public String toString() { hits++; return null; }
    @Override public boolean equals(Object other) { hits++; return false; }
    @Override public int hashCode() { return hits++; }
    @Override public void close() { hits = 3; }
    @Override public Iterator<String> iterator() { hits++; return names.iterator(); }

    boolean spend(int amount) {
        if (amount > hits) return false;
        hits -= amount;
        return true;
    }

    boolean store(int value) {
        if (hits == slots.length) return false;
        slots[hits++] = value;
        return true;
    }

    int drop() {
        if (hits == 0) return -1;
        return slots[--hits];
    }

    static boolean claim(boolean[] taken, int seat) {
        if (taken[seat]) return false;
        taken[seat] = true;
        return true;
    }

    static void swap(int[] all, int i, int j) { int kept = all[i]; all[i] = all[j]; all[j] = kept; }
    static int twoArrays(int[] a, int[] b) { a[0] = 1; b[0] = 2; return a[0]; }
    static void indexFirst(int[] all, int i) { all[i] = i = 0; }
    static void stepsOnce(int[] all, int i) { all[i++] += i; }
    static void ownIndex(int[] all) { all[all[0]] = 1; }
    static Object covariant(Object[] all, String[] texts) { texts[0] = "a"; all[0] = "b"; return texts[0]; }
    static int grown(List<String> list) { int before = list.size(); list.add("a"); return before; }
    static int appended(StringBuilder text, CharSequence view) { text.append('a'); return view.length(); }
    static int lengthBefore(StringBuilder text) { int before = text.length(); text.append(1); return before; }
    static char filled(char[] all) { all[0] = 'z'; "a".getChars(0, 1, all, 0); return all[0]; }

    void byLambda() { hits = 0; names.forEach(name -> hits++); }
    void byReference() { hits = 0; names.forEach(this::note); }
    void byStoredLambda() { hits = 0; tick.run(); }
    void byReferenceObject() { hits = 0; Runnable later = touched()::hit; }
    void byAlias(Effects other) { hits = 0; other.hit(); }
    void byAliasField(Effects other) { hits = 0; other.hits = 1; }
    void byPeer() { hits = 0; peer.hits = 1; }
    void byStatic() { hits = 0; poke(this); }
    void byLocal() { Effects self = this; hits = 0; self.hits = 4; }
    void byConcatenation() { hits = 0; String text = "" + this; }
    void byAppending(String text) { hits = 0; text += this; }
    void byValueOf() { hits = 0; String.valueOf(this); }
    void byEquals(Object any) { hits = 0; Objects.equals(this, any); }
    void byContains() { hits = 0; names.contains(this); }
    void byLoop() { hits = 0; for (String name : this) { } }
    void byClosing() { hits = 0; try (Effects self = this) { } }
    void byThrowing() { hits = 0; try { throw failure(); } catch (RuntimeException ignored) { } }
    void byAssertion() { hits = 0; assert take() == 0; }
    void byInner() { hits = 0; new Helper().help(); }
    void byInnerConstructor(Effects other) { hits = 0; other.new Eager(); }
    void byAnonymous() { hits = 0; new Object() { { hits = 2; } }; }
    void bySwitch(int key) { hits = 0; int unused = switch (key) { case 0 -> hits++; default -> 0; }; }
    void byEscape() { hits = 0; // \u000a hits = 1;
    }
    void inFinally() { try { throw new Error(); } catch (Error hits) { } finally { limit = 1; hits = 2; } }
    String text() { return String.valueOf(this); }
    int afterTaking() { return take() - hits; }
    int beforeTaking() { return hits + take(); }
    int readAfterAlias(Effects other) { other.hits = 1; return hits; }
    void moveOn() { peer.hits = 1; peer = null; }
    void maybe(Effects other) { if (other != null) other.limit = 1; }
    void raise(int value) { if (value > limit) limit = value; }
    void replace(int size) { slots[0] = 1; slots = new int[size]; }
    void count() { shared++; hits = shared; }
    int flagged() { return flag; }

    class Helper {
        void help() { hits++; }
    }

    class Eager {
        int own = hits++;
    }
}
