package dev.tapekv.internal.store.access;

import static dev.tapekv.internal.store.index.LiveRecords.NOWHERE;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.Clears;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.RecordWriter;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * The open groups, and how to undo them. Their records go to the log and the index at once. A rollback restores the
 * index and leaves the log alone: replay ignores a group without a commit, and the ranges that a commit excludes.
 */
final class UndoLog {
    /** In place of a new position, these mark changes that are not to a key. */
    private static final long CLEARED = -2;

    private static final long REPLICA_CHANGED = -3;
    private static final int KEPT_LONGS = 3 << 10;

    private final LiveRecords records;
    /** Triples of hash, old position and new position. */
    private final Longs changes = new Longs();
    /** For each open group: the counts of changes and excluded ranges, and the log's end, at its start. */
    private final Longs starts = new Longs();
    /** Pairs of log positions. */
    private final Longs excluded = new Longs();

    private final ArrayDeque<Clears.Cleared> clears = new ArrayDeque<>();
    private int recordCount;
    /** How many of the outermost groups are exempt from the limit on writes. */
    private int unlimitedDepth;

    private int recordsBeforeLimited;

    UndoLog(LiveRecords records) {
        this.records = records;
    }

    boolean isOpen() {
        return starts.count > 0;
    }

    /** Whether ending the innermost group takes a commit record. */
    boolean needsCommitRecord() {
        return starts.count == 3 && changes.count > 0;
    }

    /** Admits the next record, and returns its flags. */
    long flags() {
        if (!isOpen()) {
            return 0;
        }
        if (recordCount - recordsBeforeLimited >= Limits.MAX_GROUP_WRITES && starts.count > 3 * unlimitedDepth) {
            throw new LimitExceededException(
                    "a command or a transaction is limited to " + Limits.MAX_GROUP_WRITES + " writes");
        }
        changes.makeRoom(3); // A lack of heap after the record is appended would end all writing.
        return recordCount == 0 ? RecordLayout.GROUPED | RecordLayout.STARTS_GROUP : RecordLayout.GROUPED;
    }

    void beginUnlimited() {
        begin();
        unlimitedDepth = 1;
    }

    /** For a trial run, whose inner groups only keep its writes apart, and are no transactions. */
    void exemptInnerGroups() {
        unlimitedDepth = 2;
    }

    void begin() {
        if (starts.count == 3 * unlimitedDepth) {
            recordsBeforeLimited = recordCount;
        }
        starts.add(changes.count, excluded.count, records.log().end());
    }

    /** Where the log ended when the innermost group began. */
    long groupStart() {
        return starts.values[starts.count - 1];
    }

    void keyChanged(long hash, long oldPosition, long newPosition) {
        if (isOpen()) {
            changes.add(hash, oldPosition, newPosition);
            recordCount++;
        }
    }

    void replicaChanged(long oldPosition) {
        keyChanged(0, oldPosition, REPLICA_CHANGED);
    }

    void cleared(Clears.Cleared before) {
        if (isOpen()) {
            clears.push(before);
            keyChanged(0, NOWHERE, CLEARED);
        } else {
            records.clears().discard(before);
        }
    }

    /** The value of the commit record. */
    Slice excludedRanges() {
        if (excluded.count == 0) {
            return RecordWriter.EMPTY;
        }
        byte[] bytes = new byte[excluded.count * Long.BYTES];
        for (int i = 0; i < excluded.count; i++) {
            Bytes.putLong(bytes, i * Long.BYTES, excluded.values[i]);
        }
        return Slice.of(bytes);
    }

    void end() {
        if (!isOpen()) {
            throw new IllegalStateException("no group is open");
        }
        starts.count -= 3;
        if (!isOpen()) {
            while (!clears.isEmpty()) {
                records.clears().discard(clears.pop());
            }
            changes.reset();
            excluded.reset();
            recordCount = 0;
            unlimitedDepth = 0;
        }
    }

    void rollback() {
        if (isOpen()) {
            int keptChanges = (int) starts.values[starts.count - 3];
            if (changes.count > keptChanges) {
                excluded.count = (int) starts.values[starts.count - 2];
                excluded.add(starts.values[starts.count - 1]);
                excluded.add(records.log().end());
            }
            while (changes.count > keptChanges) {
                changes.count -= 3;
                int at = changes.count;
                undo(changes.values[at], changes.values[at + 1], changes.values[at + 2]);
            }
        }
        end();
    }

    private void undo(long hash, long oldPosition, long newPosition) {
        if (newPosition == CLEARED) {
            records.clears().discard(records.clears().swap(clears.pop()));
        } else if (newPosition == REPLICA_CHANGED) {
            records.linkReplica(oldPosition);
        } else if (newPosition == NOWHERE) {
            records.link(hash, HashIndex.NONE, oldPosition);
        } else {
            undoPut(hash, records.slotAt(hash, newPosition), oldPosition);
        }
    }

    private void undoPut(long hash, long slot, long oldPosition) {
        if (slot == HashIndex.NONE) {
            return; // The put failed before it reached the index.
        }
        if (oldPosition == NOWHERE) {
            records.unlink(slot);
        } else {
            records.link(hash, slot, oldPosition);
        }
    }

    private static final class Longs {
        long[] values = new long[48];
        int count;

        void makeRoom(int more) {
            if (count + more > values.length) {
                values = Arrays.copyOf(values, values.length * 2);
            }
        }

        void add(long value) {
            makeRoom(1);
            values[count++] = value;
        }

        void add(long first, long second, long third) {
            add(first);
            add(second);
            add(third);
        }

        void reset() {
            count = 0;
            if (values.length > KEPT_LONGS) {
                values = new long[KEPT_LONGS];
            }
        }
    }
}
