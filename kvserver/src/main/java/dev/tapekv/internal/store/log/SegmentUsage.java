package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Spaces;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What a segment holds, and how much of that is live. A replay works it out again. The counts of records are exact; the
 * bytes are not once a record's length is damaged. Guarded by the store's lock.
 */
public final class SegmentUsage {
    /** In place of a space, for the replica record. */
    public static final int REPLICA = Spaces.PARTS + 1;

    private static final int RECORDS = 0;
    private static final int RECORD_BYTES = 1;
    private static final int EXPIRING = 2;
    private static final int FIGURES = 3;
    /** A damaged record can name a space that is unused. Such a space shares the figures of the replica record. */
    private static final int SPACES = REPLICA + 1;

    static final int STATE_BYTES = (SPACES * FIGURES + 2) * Integer.BYTES + Long.BYTES;

    private final int[] live = new int[SPACES * FIGURES];
    private int deleteBytes;
    private int expiringKeyBytes;
    private long lastVersion;

    /** Learns of a record, whether it counts or not. */
    public void note(long shape, long version) {
        int kind = RecordLayout.kind(shape);
        if (kind <= RecordLayout.CLEAR) {
            lastVersion = Math.max(lastVersion, version);
        }
        if (kind == RecordLayout.DELETE) {
            deleteBytes += RecordLayout.recordBytes(shape);
        } else if (RecordLayout.has(shape, RecordLayout.EXPIRES)) {
            expiringKeyBytes += RecordLayout.valueOffset(shape) + RecordLayout.ALIGNMENT;
        }
    }

    /** For a segment whose records have not been read: any of them may be a tombstone. */
    public void noteUnread(int recordBytes, long versionBound) {
        expiringKeyBytes = recordBytes;
        lastVersion = versionBound;
    }

    void copyNotes(SegmentUsage other) {
        deleteBytes = other.deleteBytes;
        expiringKeyBytes = other.expiringKeyBytes;
        lastVersion = other.lastVersion;
    }

    /** Adds a live record, or with a sign of -1 takes one away. The shape is 0 if it is damaged. */
    public void count(int space, long shape, int sign) {
        int at = indexOf(space);
        live[at + RECORDS] += sign;
        if (shape != 0) {
            live[at + RECORD_BYTES] += sign * RecordLayout.recordBytes(shape);
            live[at + EXPIRING] += RecordLayout.has(shape, RecordLayout.EXPIRES) ? sign : 0;
        }
    }

    private static int indexOf(int space) {
        return Math.min(space, REPLICA) * FIGURES;
    }

    public int liveRecords() {
        return sum(RECORDS);
    }

    public int liveRecords(int space) {
        return live[indexOf(space) + RECORDS];
    }

    public int liveBytes() {
        return sum(RECORD_BYTES);
    }

    public int liveBytes(int space) {
        return live[indexOf(space) + RECORD_BYTES];
    }

    public int expiringKeys(int space) {
        return live[indexOf(space) + EXPIRING];
    }

    private int sum(int figure) {
        int sum = 0;
        for (int at = figure; at < live.length; at += FIGURES) {
            sum += live[at];
        }
        return sum;
    }

    public int deleteBytes() {
        return deleteBytes;
    }

    /** The most that its deletes take, together with a delete for each put that expires. */
    public int maxTombstoneBytes() {
        return deleteBytes + expiringKeyBytes;
    }

    /** No put, delete or clear here has a greater one. */
    public long lastVersion() {
        return lastVersion;
    }

    int[] copyLive() {
        return live.clone();
    }

    void setLive(int[] figures) {
        System.arraycopy(figures, 0, live, 0, live.length);
    }

    /** @param spaces a bit for each */
    void clear(int spaces) {
        for (int space = 0; space < REPLICA; space++) {
            if ((spaces >>> space & 1) != 0) {
                Arrays.fill(live, indexOf(space), indexOf(space) + FIGURES, 0);
            }
        }
    }

    void save(ByteBuffer target) {
        Arrays.stream(live).forEach(target::putInt);
        target.putInt(deleteBytes).putInt(expiringKeyBytes).putLong(lastVersion);
    }

    void restore(ByteBuffer source) {
        Arrays.setAll(live, i -> source.getInt());
        deleteBytes = source.getInt();
        expiringKeyBytes = source.getInt();
        lastVersion = source.getLong();
    }
}
