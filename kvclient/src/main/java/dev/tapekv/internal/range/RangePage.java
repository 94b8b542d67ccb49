package dev.tapekv.internal.range;

import dev.tapekv.KeyRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The start of a range, as it was at one moment.
 *
 * @param more whether the page stopped at its last row, without looking if any follow
 * @param damagedSkipped how many damaged records it passed over
 */
public record RangePage(List<Row> rows, boolean more, long damagedSkipped) {
    public static final RangePage END = new RangePage(List.of(), false, 0);

    /** What is left of the range that was asked for, or null if nothing is. */
    public @Nullable KeyRange rest(KeyRange asked) {
        return more ? asked.after(lastKey().clone()) : null; // The row's own array goes to the caller.
    }

    /** The part of the range that was asked for of which this page has every key. */
    public KeyRange covered(KeyRange asked) {
        return more ? asked.through(lastKey()) : asked;
    }

    public byte[] lastKey() {
        return rows.get(rows.size() - 1).key();
    }
}
