class Loops {
    static int total(int[] prices) {
        int total = 0;
        for (int price : prices) total += price;
        return total;
    }

    static int passed(int[] marks, int least) {
        int count = 0;
        for (int i = 0; i < marks.length; i++) {
            if (marks[i] < least) continue;
            count++;
        }
        return count;
    }

    static int lastDay(int[] days, int wanted) {
        int day = days.length - 1;
        while (day >= 0 && days[day] != wanted) day--;
        return day;
    }

    static int coldest(int[] degrees) {
        int low = degrees[0];
        for (int i = 1; i < degrees.length; i++) {
            if (degrees[i] < low) low = degrees[i];
        }
        return low;
    }

    static void clip(int[] levels, int most) {
        for (int i = 0; i < levels.length; i++) {
            if (levels[i] > most) levels[i] = most;
        }
    }

    static int known(int[] guests, int[] members) {
        int count = 0;
        for (int i = 0; i < guests.length; i++) {
            for (int j = 0; j < members.length; j++) {
                if (guests[i] == members[j]) {
                    count++;
                    break;
                }
            }
        }
        return count;
    }

    static int fare(int zone, int base) {
        switch (zone) {
            case 2: base += 3;
            case 1: return base;
            default: throw new IllegalArgumentException();
        }
    }
}
