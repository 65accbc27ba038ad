import java.util.Arrays;

/** Every contract here is proved as it stands, and is also run on the JVM. */
class Right {
    static final int DOZEN = 3 * 4;

    //@ requires divisor != 0 && (value != Integer.MIN_VALUE || divisor != -1);
    //@ ensures \result == value / divisor;
    static int quotient(int value, int divisor) { return value / divisor; }

    //@ requires value < 0;
    //@ ensures \result <= 0 && \result > -DOZEN;
    static int remainder(int value) { return value % DOZEN; }

    //@ requires value >= 128 && value < 256;
    //@ ensures \result == value - 256;
    static byte narrowed(int value) { return (byte) value; }

    //@ ensures \result == first + second;
    static long widened(int first, int second) { return (long) first + second; }

    //@ requires bytes.length > 1;
    //@ ensures \result == bytes[0] * bytes[1] + 1 && \result >= -bytes[0] - 20000;
    static int product(byte[] bytes) { return bytes[0] * bytes[1] + 1; }

    //@ ensures \result == 0 <==> value % 2 == 0;
    static int parity(int value) { return value & 1; }

    //@ requires array.length > 1;
    //@ ensures \result == 1 && array[0] == 1 && array[1] == \old(array[1]);
    static int inOrder(int[] array) {
        int _next = 0;
        array[_next++] = _next;
        return _next;
    }

    //@ ensures letter == 'a' ==> \result == 3;
    //@ ensures letter == 'b' ==> \result == 2;
    //@ ensures letter > 'b' ==> \result == -1;
    static int fallsThrough(char letter) {
        int set = 0;
        switch (letter) {
            case 'a': set++;
            case 'b': { set += 2; break; }
            default: set--;
        }
        return set;
    }

    //@ ensures \result >= -1 && \result < values.length;
    //@ ensures \result >= 0 ==> values[\result] == wanted;
    //@ ensures \result < 0 ==> (\forall int k; 0 <= k && k < values.length; values[k] != wanted);
    static int find(int[] values, int wanted) {
        int found = -1;
        //@ maintaining (\forall int k; 0 <= k && k < i; values[k] != wanted);
        //@ maintaining 0 <= i && i <= values.length && found == -1;
        for (int i = 0; i < values.length; i++) {
            if (values[i] != wanted) continue;
            found = i;
            break;
        }
        return found;
    }

    //@ ensures \result == (\num_of int k; 0 <= k && k < text.length(); text.charAt(k) == 'a');
    static int countOfA(String text) {
        int count = 0;
        //@ maintaining 0 <= i && i <= text.length();
        //@ maintaining count == (\num_of int j; 0 <= j && j < i; text.charAt(j) == 'a');
        for (int i = 0; i < text.length(); i++) if (text.charAt(i) == 'a') count++;
        return count;
    }

    //@ requires bytes.length <= 1000;
    //@ ensures \result == (\sum int k; 0 <= k && k < bytes.length; bytes[k]);
    static int total(byte[] bytes) {
        int total = 0;
        //@ maintaining total == (\sum int k; 0 <= k && k < \count; bytes[k]);
        //@ maintaining -128 * \count <= total && total <= 127 * \count;
        for (byte each : bytes) total += each;
        return total;
    }

    //@ requires size >= 0 && size < 9;
    //@ ensures \result.length == size;
    //@ ensures (\forall int k; 0 <= k && k < size; \result[k].length == size && \result[k][k] == 1);
    static int[][] identity(int size) {
        int[][] matrix = new int[size][size];
        //@ maintaining 0 <= i && i <= size;
        //@ maintaining (\forall int k; 0 <= k && k < i; matrix[k][k] == 1);
        for (int i = 0; i < size; i++) matrix[i][i] = 1;
        return matrix;
    }

    //@ ensures (\forall int k; 0 <= k && k < values.length; \result[k] == 7 && values[k] == \old(values[k]));
    static int[] sevens(int[] values) {
        int[] copy = values.clone();
        Arrays.fill(copy, 7);
        return copy;
    }

    //@ requires 0 < steps && steps < 50;
    //@ ensures \result == 0;
    static int countsDown(int steps) {
        //@ maintaining steps > 0;
        //@ decreases steps;
        outer: do {
            //@ maintaining i == 0;
            for (int i = 0; i < 3; i++) continue outer;
        } while (--steps > 0);
        return steps;
    }
}
