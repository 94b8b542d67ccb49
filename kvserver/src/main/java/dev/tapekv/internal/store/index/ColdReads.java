package dev.tapekv.internal.store.index;

import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreLock;
import java.nio.MappedByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Brings records into memory before a lookup touches them. A thread of the store finds out which segments are not all in
 * the page cache; while there are none, lookups pay for one test of a flag. Otherwise a record that is missing is read on
 * a pool, and the request waits for it off the lock if it can be run again, or else where it is.
 */
public final class ColdReads implements AutoCloseable {
    private static final int READ_THREADS = 16;
    private static final int MAX_QUEUED_READS = 4096;
    /** About 4 GiB, or some milliseconds. */
    private static final int SEGMENTS_PER_SURVEY = 128;
    /** A request that has come further than this is not started again, or a long one could take quadratic time. */
    private static final long MAX_REPEATED_NANOS = 2_000_000;

    /** A thread's leave to be thrown out of its request. */
    private static final class Permit {
        boolean granted;
        long grantedNanos;
        long logEnd;
    }

    private static final ThreadLocal<Permit> PERMITS = ThreadLocal.withInitial(Permit::new);

    private final Log log;
    private final Map<Segment, ResidentPages> coldSegments = new ConcurrentHashMap<>();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            READ_THREADS,
            READ_THREADS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_QUEUED_READS),
            new DaemonThreads("tapekv-read"),
            (task, full) -> task.run());

    private volatile boolean any;
    private volatile boolean closed;
    private int surveyed = -1;

    ColdReads(Log log) {
        this.log = log;
        pool.allowCoreThreadTimeOut(true);
    }

    /** Whether some record may be on the disk alone. Needs no lock. */
    public boolean mayBeNeeded() {
        return any;
    }

    /**
     * From now until it writes or calls {@link #forbidWaiting}, this thread's lookups may throw a {@link
     * ColdRecordException}. Call it with an access open. Returns false, with nothing to forbid, if all is in memory.
     */
    public boolean allowWaiting() {
        if (!any) {
            return false;
        }
        Permit permit = PERMITS.get();
        permit.granted = true;
        permit.grantedNanos = System.nanoTime();
        permit.logEnd = log.end();
        return true;
    }

    public static void forbidWaiting() {
        PERMITS.get().granted = false;
    }

    /** Under the store's lock. */
    void require(Segment segment, long position) {
        ResidentPages pages = coldSegments.get(segment);
        if (pages != null && !pages.hasRecord(position)) {
            if (mayThrow()) {
                throw new ColdRecordException(read(pages, position, 0));
            }
            pages.loadRecord(position, 0);
        }
    }

    /**
     * Starts the reads of all that are missing, and waits for them only by throwing. Their positions, which must not be
     * touched yet, become negative.
     */
    void start(long[] positions, int count, long likelyBytes) {
        List<CompletableFuture<Void>> reads = null;
        for (int i = 0; i < count; i++) {
            ResidentPages pages = positions[i] < 0 ? null : coldSegments.get(log.segmentAt(positions[i]));
            if (pages != null && !pages.hasRecord(positions[i])) {
                reads = reads != null ? reads : new ArrayList<>();
                reads.add(read(pages, positions[i], (int) Math.min(likelyBytes, Entry.MAX_INLINE_VALUE_BYTES / 4)));
                positions[i] = -1;
            }
        }
        if (reads != null && mayThrow()) {
            throw new ColdRecordException(CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new)));
        }
    }

    private boolean mayThrow() {
        Permit permit = PERMITS.get();
        return permit.granted
                && permit.logEnd == log.end()
                && System.nanoTime() - permit.grantedNanos < MAX_REPEATED_NANOS;
    }

    private CompletableFuture<Void> read(ResidentPages pages, long position, int likelyBytes) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        pages.segment().pin();
        pool.execute(() -> {
            try {
                pages.loadRecord(position, likelyBytes);
            } finally {
                pages.segment().release();
                done.complete(null);
            }
        });
        return done;
    }

    /** Asks the system about all segments the first time, and then about some in turn. For one thread, off the lock. */
    public synchronized void survey(StoreLock lock, boolean all) {
        List<Segment> segments;
        int stripe = lock.lockRead();
        try {
            segments = closed ? List.of() : log.segments();
        } finally {
            lock.unlockRead(stripe);
        }
        coldSegments.keySet().retainAll(Set.copyOf(segments));
        int count = all || surveyed < 0 ? segments.size() : Math.min(segments.size(), SEGMENTS_PER_SURVEY);
        for (int i = 0; i < count; i++) {
            surveyed = (surveyed + 1) % segments.size();
            survey(lock, segments.get(surveyed));
            any = !coldSegments.isEmpty();
        }
    }

    private void survey(StoreLock lock, Segment segment) {
        int endOffset;
        int stripe = lock.lockRead();
        try {
            if (closed || segment.isRetired()) {
                return;
            }
            endOffset = segment.end();
            segment.pin();
        } finally {
            lock.unlockRead(stripe);
        }
        try {
            if (segment.bytes() instanceof MappedByteBuffer bytes
                    && !bytes.slice(0, endOffset).isLoaded()) {
                coldSegments.put(segment, new ResidentPages(segment, bytes, endOffset));
            } else {
                coldSegments.remove(segment);
            }
        } finally {
            segment.release();
        }
    }

    @Override
    public void close() {
        closed = true;
        pool.shutdown();
    }
}
