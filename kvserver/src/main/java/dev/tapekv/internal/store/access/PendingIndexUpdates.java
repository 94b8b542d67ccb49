package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;

/**
 * Puts that are in the log and not yet in the index. Entering one costs two cache misses, one after the other; entering
 * many together costs little more. Whoever is about to use the index enters them first, under the write lock.
 */
final class PendingIndexUpdates {
    private final LiveRecords records;
    private final RecordBatch batch;

    PendingIndexUpdates(LiveRecords records) {
        this.records = records;
        this.batch = new RecordBatch(records);
    }

    boolean isEmpty() {
        return batch.count() == 0;
    }

    void add(Segment segment, long position) {
        if (!batch.spare().loadKey(segment, position)) {
            throw new InternalError("a record that was just written cannot be read");
        }
        batch.keep();
        if (batch.isFull()) {
            enter();
        }
    }

    void enter() {
        batch.warmSlotsAndRecords();
        for (int i = 0; i < batch.count(); i++) {
            Entry entry = batch.entry(i);
            long slot = records.slotOf(batch.warmedKey(i), batch.hash(i));
            records.link(batch.hash(i), slot, entry.position(), entry.shape(), entry.key(), 0);
        }
        batch.clear(); // Only on success: reads must fail rather than miss a put, and entering twice is harmless.
    }
}
