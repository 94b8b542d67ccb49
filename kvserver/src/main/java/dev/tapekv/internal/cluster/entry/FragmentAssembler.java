package dev.tapekv.internal.cluster.entry;

import static java.util.Comparator.comparingLong;

import dev.tapekv.internal.store.format.Slice;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts large batches and rounds together again, one at a time for each member. A first fragment always starts afresh, so what is
 * pending depends only on the entries since then, and a restart can rebuild it by reading those again.
 */
public final class FragmentAssembler {
    private static final long ABANDONED_AFTER_MILLIS = 60_000;

    private final Map<String, Pending> pending = new HashMap<>();

    private static final class Pending {
        final BatchFragment first;
        final RaftPosition before;
        final byte[] batch;
        int receivedBytes;
        long latestMillis;

        Pending(BatchFragment first, RaftPosition before) {
            this.first = first;
            this.before = before;
            this.batch = new byte[first.batchBytes()];
        }
    }

    /**
     * Returns the batch that this fragment completes, if it does.
     *
     * @param before the entry before this one, or any earlier
     */
    public @Nullable Slice add(BatchFragment fragment, long timeMillis, RaftPosition before) {
        pending.values().removeIf(batch -> timeMillis - batch.latestMillis > ABANDONED_AFTER_MILLIS);
        if (fragment.offset() == 0) {
            pending.remove(fragment.id().member());
            if (fragment.isLast()) {
                return fragment.bytes();
            }
            pending.put(fragment.id().member(), new Pending(fragment, before));
        }
        Pending batch = pending.get(fragment.id().member());
        if (batch == null || !batch.first.id().equals(fragment.id()) || fragment.offset() != batch.receivedBytes) {
            return null;
        }
        Slice bytes = fragment.bytes();
        System.arraycopy(bytes.array(), bytes.offset(), batch.batch, fragment.offset(), bytes.length());
        batch.receivedBytes = fragment.end();
        batch.latestMillis = timeMillis;
        if (batch.receivedBytes < batch.batch.length) {
            return null;
        }
        pending.remove(fragment.id().member());
        return Slice.of(batch.batch);
    }

    /** The offset of the fragment that this one's batch needs next. */
    public int receivedBytes(BatchFragment fragment) {
        Pending batch = pending.get(fragment.id().member());
        return batch != null && batch.first.id().equals(fragment.id()) ? batch.receivedBytes : 0;
    }

    /** The entry after which a restart must read the log again. */
    public RaftPosition resumeAfter(RaftPosition applied) {
        return pending.values().stream()
                .map(batch -> batch.before)
                .min(comparingLong(RaftPosition::index))
                .orElse(applied);
    }

    public void clear() {
        pending.clear();
    }
}
