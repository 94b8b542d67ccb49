package dev.tapekv.internal.cluster.entry;

import static java.util.Comparator.comparingLong;

import dev.tapekv.internal.store.format.Slice;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts large batches together again, one at a time for each member. A first piece always starts afresh, so what is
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
     * Returns the batch that this piece completes, if it does.
     *
     * @param before the entry before this one, or any earlier
     */
    public @Nullable Slice add(BatchFragment piece, long timeMillis, RaftPosition before) {
        pending.values().removeIf(batch -> timeMillis - batch.latestMillis > ABANDONED_AFTER_MILLIS);
        if (piece.offset() == 0) {
            pending.remove(piece.member());
            if (piece.end() == piece.batchBytes()) {
                return piece.bytes();
            }
            pending.put(piece.member(), new Pending(piece, before));
        }
        Pending batch = pending.get(piece.member());
        if (batch == null || !batch.first.isOfSameBatch(piece) || piece.offset() != batch.receivedBytes) {
            return null;
        }
        Slice bytes = piece.bytes();
        System.arraycopy(bytes.array(), bytes.offset(), batch.batch, piece.offset(), bytes.length());
        batch.receivedBytes = piece.end();
        batch.latestMillis = timeMillis;
        if (batch.receivedBytes < batch.batch.length) {
            return null;
        }
        pending.remove(piece.member());
        return Slice.of(batch.batch);
    }

    /** The offset of the piece that this one's batch needs next. */
    public int receivedBytes(BatchFragment piece) {
        Pending batch = pending.get(piece.member());
        return batch != null && batch.first.isOfSameBatch(piece) ? batch.receivedBytes : 0;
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
