import java.util.Objects;

/** A shelf with room for so many books. */
public class Shelf {
    private final String[] titles;
    private int count;

    public Shelf(int room) {
        if (room <= 0) {
            throw new IllegalArgumentException("no room");
        }
        titles = new String[room];
        count = 0;
    }

    public int size() {
        return count;
    }

    public void add(String title) {
        Objects.requireNonNull(title);
        titles[count] = title;
        count++;
    }

    // This contract was written in a hurry.
    //@ requires (0 <= place && place < counts;
    //@ ensures \result == titles[place];
    public String titleAt(int place) {
        return titles[place];
    }
}
