package dev.tapekv.internal.store.access;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A trial run of writes: a group that is always rolled back, and gives its records as {@link Effects}. It leaves the
 * store's time and versions as they were, since the records may never be applied.
 */
public final class EffectRecorder implements AutoCloseable {
    /** A record is written once now, and once for good. */
    private static final long COPIES = 2;

    private final ExclusiveAccess store;
    private final long versionBefore;
    private final long putRoomBytes;
    private final long maxTakenBytes;
    private final Entry record = new Entry();

    // Of the records that are yet to be taken.
    private long[] positions = new long[16];
    private int count;
    private long bytes;

    private long putBytes;

    /**
     * @param putRoomBytes what the puts may take of the disk, past which they fail
     * @param maxTakenBytes the most that one {@link #take} may have to return, past which writes fail
     */
    public EffectRecorder(WriteAccess access, long nowMillis, long lastVersion, long putRoomBytes, long maxTakenBytes) {
        store = (ExclusiveAccess) access;
        versionBefore = store.lastVersion();
        this.putRoomBytes = putRoomBytes;
        this.maxTakenBytes = maxTakenBytes;
        store.clock.set(0, lastVersion);
        store.beginRecorded(this, nowMillis);
    }

    /** Before a record is appended. */
    void admit(int recordBytes, boolean needsRoom) {
        if (bytes + recordBytes > maxTakenBytes) {
            throw new LimitExceededException("in a cluster, what one command or transaction writes is limited to "
                    + maxTakenBytes + " bytes, a quarter of the leader's heap");
        }
        if (needsRoom) {
            checkRoomForPuts(recordBytes);
            putBytes += COPIES * recordBytes;
        }
    }

    void checkRoomForPuts(int moreBytes) {
        if (putBytes + COPIES * moreBytes > putRoomBytes) {
            throw new DiskFullException("the leader's disk is full, or its store is at the limit of --max-disk;"
                    + " delete keys or make room, and writes resume");
        }
    }

    void note(long position, int recordBytes) {
        if (count == positions.length) {
            positions = Arrays.copyOf(positions, 2 * count);
        }
        positions[count++] = position;
        bytes += Effects.maxBytesFor(recordBytes);
    }

    /** An inner group that began at this position is being rolled back. */
    void dropFrom(long position) {
        while (count > 0 && positions[count - 1] >= position) {
            count--;
        }
        bytes = count == 0 ? 0 : bytes;
    }

    /** The records that were written, and not rolled back, since the last call. */
    public Slice take() {
        ByteBuffer out = ByteBuffer.allocate((int) bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < count; i++) {
            if (!store.records.load(positions[i], record)) {
                throw new DamagedDataException("a record that was just written cannot be read");
            }
            Effects.encode(record, out);
        }
        count = 0;
        bytes = 0;
        return new Slice().wrap(out.array(), 0, out.position());
    }

    /** What the puts so far take of the disk, once they have been applied too. */
    public long putBytes() {
        return putBytes;
    }

    @Override
    public void close() {
        store.endRecorded();
        store.clock.set(0, versionBefore);
    }
}
