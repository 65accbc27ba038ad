class Bare {
    static int add(int total, int steps) {
        if (steps <= 0) return total;
        for (int i = 0; i < steps; i++) total++;
        return total;
    }
}
