package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.log.RecordWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;

/**
 * A filter of the keys that are watched, through which the writer notes how far the log may be skipped. Reading each
 * record again on another core would cost a busy writer a sixth of its rate. Guarded by the store's lock.
 */
public final class WatchedPrefixes {
    private static final int HASH_BITS = 16;
    private static final int MAX_PREFIX_BYTES = 64;
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;

    private final BitSet hashes = new BitSet(1 << HASH_BITS);
    /** Only as much of each prefix counts as the shortest has. */
    private final int prefixBytes;

    private long watchedEnd;
    private long skippableEnd;
    private long skippableVersion;

    public WatchedPrefixes(Collection<byte[]> prefixes) {
        prefixBytes = prefixes.stream().mapToInt(prefix -> prefix.length).reduce(MAX_PREFIX_BYTES, Math::min);
        prefixes.forEach(prefix -> hashes.set(hashOf(Arrays.copyOf(prefix, prefixBytes + Long.BYTES), 0)));
    }

    /** The array must go on for a word after the prefix. */
    private int hashOf(byte[] bytes, int offset) {
        long hash = 0;
        int left = prefixBytes;
        for (; left >= Long.BYTES; left -= Long.BYTES) {
            hash = Long.rotateLeft((hash ^ Bytes.getLong(bytes, offset + prefixBytes - left)) * ODD, Integer.SIZE);
        }
        hash ^= Bytes.getLong(bytes, offset + prefixBytes - left) & ((1L << (left * Byte.SIZE)) - 1);
        return (int) ((hash * ODD) >>> (Long.SIZE - HASH_BITS));
    }

    /** A record that ends here may concern a watch. */
    void noteWatched(long end) {
        watchedEnd = end;
    }

    /** Of a record that has been started, and will end here. */
    void note(RecordWriter record, long end) {
        int kind = RecordLayout.kind(record.shape());
        Slice key = record.key();
        if (kind == RecordLayout.CLEAR
                || (key.length() >= prefixBytes && hashes.get(hashOf(key.array(), key.offset())))) {
            watchedEnd = end;
        } else if (kind < RecordLayout.CLEAR
                && key.space() != Spaces.PARTS
                && !RecordLayout.has(record.shape(), RecordLayout.GROUPED)) {
            // A change outside a group is committed, so a reader may resume from its version.
            skippableEnd = end;
            skippableVersion = record.version();
        }
    }

    /** Up to where a reader at this position would find nothing that is watched. */
    public long skippableEnd(long position) {
        return watchedEnd <= position ? Math.max(position, skippableEnd) : position;
    }

    /** Of the change that ends there. */
    public long skippableVersion() {
        return skippableVersion;
    }
}
