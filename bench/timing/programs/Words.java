import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts and ranks made-up words. The study sets ROUNDS. */
public class Words {
    static final int ROUNDS = 100;

    static int rank(int seed) {
        Map<String, Integer> counts = new HashMap<>();
        for (int at = 0; at < 20000; at++) {
            seed = (seed * 75 + 74) % 65537;
            counts.merge("w" + seed % 1500, 1, Integer::sum);
        }
        List<Integer> values = new ArrayList<>(counts.values());
        Collections.sort(values);
        return values.get(values.size() - 1);
    }

    public static void main(String[] arguments) {
        int total = 0;
        for (int round = 0; round < ROUNDS; round++) total += rank(round);
        System.out.println(total);
    }
}
