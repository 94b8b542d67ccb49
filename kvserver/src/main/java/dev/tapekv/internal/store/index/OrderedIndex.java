package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.order.TrailingTree;
import java.util.HashSet;
import java.util.Set;

/**
 * The keys of one hash index, in order. It is filled by a walk over that index, while writes go on: both add to the same
 * queue under the store's lock, so the tree hears of each key's states in the order in which they held.
 */
final class OrderedIndex {
    private static final int MAX_UNREADABLE_TRACKED = 4096;

    final TrailingTree tree;
    private long buildCursor;
    private volatile boolean built;

    /** The hashes of keys that the tree may lack, because their records are too damaged to name them. */
    private final Set<Long> unreadable = new HashSet<>();

    private long unreadableUntracked;

    OrderedIndex(TrailingTree tree, boolean hasAllKeys) {
        this.tree = tree;
        this.built = hasAllKeys;
    }

    boolean isBuilt() {
        return built;
    }

    /** Takes in about so many more of the index's keys. */
    void buildStep(LiveRecords records, int space, int keys, Entry entry) {
        RecordScan scan =
                new RecordScan(records, space, false, (hash, position) -> read(records, hash, position, entry));
        buildCursor = scan.run(buildCursor, keys);
        built = buildCursor == 0;
    }

    /** Takes in the key of the record at a position. */
    void read(LiveRecords records, long hash, long position, Entry entry) {
        if (records.loadKeyChecked(hash, position, entry)) {
            put(hash, entry.key(), records.checkedExpiry(entry));
        } else if (unreadable.size() < MAX_UNREADABLE_TRACKED) {
            unreadable.add(HashIndex.usedBitsOf(hash));
        } else {
            unreadableUntracked++;
        }
    }

    void put(long hash, Slice key, long expiresAtMillis) {
        forgetUnreadable(hash);
        tree.put(key, expiresAtMillis);
    }

    void remove(long hash, Slice key) {
        forgetUnreadable(hash);
        tree.remove(key);
    }

    private void forgetUnreadable(long hash) {
        if (!unreadable.isEmpty()) {
            unreadable.remove(HashIndex.usedBitsOf(hash));
        }
    }

    long unreadableKeys() {
        return unreadable.size() + unreadableUntracked;
    }
}
