import java.util.List;
import java.util.Objects;

/** Paths that leave early, catch, repeat or hide a name. */
public class Flow {
    int value;
    String label;

    private static void check(boolean holds) { if (!holds) throw new IllegalStateException(); }
    private static int lengthOr(String text, int otherwise) { if (text == null) return otherwise; return text.length(); }
    private static int find(int[] all, int wanted) {
        for (int i = 0; i < all.length; i++) if (all[i] == wanted) return i;
        return -1;
    }

    static int checked(int n) { check(n > 0 && n < 5); return n; }
    static int measured(String text) { return lengthOr(text, -1); }
    static boolean has(int[] all) { return find(all, 1) >= 0; }
    static int caught(String text) { try { return text.length(); } catch (NullPointerException absent) { return -1; } }
    static int caughtCheck(int n) { try { check(n > 0); } catch (IllegalStateException ignored) { } return 1; }
    @SuppressWarnings("finally")
    static int overruled(int n) { try { return 10 / n; } finally { return 0; } }
    static int partly(int[] all) { int seen = 0; try { seen = 1; seen = all[1]; } catch (RuntimeException ignored) { } return seen; }
    static int skipped(int n, String text) { done: { if (n > 0) break done; text.length(); n = 7; } return n; }
    static int afterLoop(int[] all, String text) { for (int one : all) if (one == 0) return 0; return text.length(); }
    static int neverEntered(int n, String text) { for (int i = 0; i < n % 3; i++) text.length(); return 1; }
    static int atLeastOnce(int n) { int rounds = 0; do { rounds++; } while (rounds < n % 3); return rounds; }
    static int inTest(int n) { int left = n % 4; while (left-- > 0) { } return left; }
    static int fallsThrough(int key) { int found = 0; switch (key) { case 0: found = 1; case 1: found++; break; default: } return found; }
    static int byArrow(int key, String text) { switch (key) { case 0 -> { return text.length(); } default -> key = 3; } return key; }
    static int nested(int a, int b) { if (a > 0) { if (b > 0) return 1; } return 2; }
    static int nestedGuard(int a, int b) { if (a > 0) { if (b > 0) return 1; } check(b != 1); return 2; }
    static void onlyIf(int a) { if (a > 0) return; throw new IllegalArgumentException(); }
    static void both(boolean strict, String text) { if (strict && text == null) throw new IllegalArgumentException(); }
    static boolean isLong(String text) { return text != null && text.length() > 1; }
    static boolean eager(String text) { return text != null & text.length() > 1; }
    static int whenNull(String text) { if (text == null) return text.length(); return 0; }
    static int ratio(int[] all, int i) { return i < 0 ? 0 : 10 / all[i]; }
    static int last(int[] all) { return all[all.length - 1]; }
    static int corner(int[][] rows) { return rows[0][0]; }
    static String tail(String text, int from) { return text.substring(from); }
    static String item(List<String> all, int i) { return all.get(i); }
    static String answer(boolean yes) { return yes ? "yes" : null; }
    static String firstEmpty(String[] all) { for (String one : all) if (one.isEmpty()) return one; return null; }
    static String[] blanks(int n) { return new String[n % 3]; }
    static String required(String text) { return Objects.requireNonNull(text, "text"); }
    static boolean isYes(String text) { return "yes".equals(text); }
    static int asserted(int n) { assert n > 0; return n > 0 ? 1 : 0; }
    static int reassigned(String text) { text = "ab"; return text.length(); }
    static int depth(int n) { return n <= 0 || n > 9 ? 0 : 1 + depth(n - 1); }
    static int count(Object... all) { return all.length; }
    static int counted(Object[] all) { return count(all); }
    static int gathered(String one) { return count(one); }

    int hidden(int n) { { int value = n; value++; } return value; }
    int restored() { int kept = value; try { value = 1; return value; } finally { value = kept; } }
    String labelled() { if (label == null) label = "new"; return label; }
    void clear() { label = null; }
    void refused() { if (label != null) throw new IllegalStateException(); value = 0; }
    void longLabel() { if (label.length() < 2) throw new IllegalStateException(); }
    static int firstLocal() { class Dice { int face = 1; } return new Dice().face; }
    static int secondLocal() { class Dice { int face = 2; } return new Dice().face; }

    static class Patterns {
        String label;

        String bound(Object any) { if (any instanceof String label) return label; return "none"; }
        void boundAndSet(Object any) { if (any instanceof String label) label = "a"; }
    }
}
