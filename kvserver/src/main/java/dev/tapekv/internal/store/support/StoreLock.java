package dev.tapekv.internal.store.support;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One writer, or any number of readers. Readers count themselves on separate cache lines, so they do not slow each other
 * as they would on one shared counter. A reader raises its count and then looks for a writer; a writer raises its flag
 * and then looks at the counts; so at least one of them sees the other. Not reentrant, and deaf to interrupts.
 */
public final class StoreLock {
    public static final int STRIPES =
            Math.min(64, Math.max(8, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 2));

    private static final int STRIDE = 32; // Two cache lines, since CPUs fetch them in pairs.
    private static final int SPINS = 200;
    private static final long CROWDED_NANOS = 5_000;
    private static final long BACK_OFF_NANOS = 200_000;

    private final AtomicIntegerArray readers = new AtomicIntegerArray((STRIPES + 1) * STRIDE);
    private final ReentrantLock turn = new ReentrantLock();
    private volatile boolean writing;
    private volatile long lastCollisionNanos;
    private volatile long lastCollidingThread;

    /** Returns the stripe to unlock. */
    public int lockRead() {
        int stripe = (int) Thread.currentThread().getId() & (STRIPES - 1);
        int counter = counterOf(stripe);
        readers.getAndIncrement(counter);
        if (writing) {
            readers.getAndDecrement(counter);
            takeTurn();
            readers.getAndIncrement(counter);
            turn.unlock();
        }
        return stripe;
    }

    public void unlockRead(int stripe) {
        readers.getAndDecrement(counterOf(stripe));
    }

    /**
     * For a caller's own thread, before it writes. If writers keep colliding it sleeps for a moment, so that each makes a run
     * of writes. Taking strict turns would move all that a write touches to another core each time, at the cost of several writes.
     */
    public void backOffIfCrowded() {
        if (turn.isLocked()) {
            long now = System.nanoTime();
            long thread = Thread.currentThread().getId();
            // One writer among readers collides too, and must not starve.
            if (now - lastCollisionNanos < CROWDED_NANOS && thread != lastCollidingThread) {
                LockSupport.parkNanos(BACK_OFF_NANOS);
                now = System.nanoTime();
            }
            lastCollisionNanos = now;
            lastCollidingThread = thread;
        }
    }

    public void lockWrite() {
        takeTurn();
        writing = true;
        for (int stripe = 0; stripe < STRIPES; stripe++) {
            for (int tries = 0; readers.get(counterOf(stripe)) != 0; tries++) {
                if (tries < SPINS) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.parkNanos(10_000);
                }
            }
        }
    }

    public void unlockWrite() {
        writing = false;
        turn.unlock();
    }

    /** Turns the write lock into a read lock, with no writer in between. */
    public void downgrade(int stripe) {
        readers.getAndIncrement(counterOf(stripe));
        unlockWrite();
    }

    /** Whether the calling thread holds the write lock. */
    public boolean isWriter() {
        return turn.isHeldByCurrentThread();
    }

    public boolean hasWaiters() {
        return turn.hasQueuedThreads();
    }

    @SuppressWarnings("LockNotBeforeTry") // The callers unlock.
    private void takeTurn() {
        if (turn.isHeldByCurrentThread()) {
            throw new IllegalStateException("this thread is already writing to the store; use the access that it has");
        }
        for (int tries = 0; tries < SPINS; tries++) {
            if (!turn.isLocked() && turn.tryLock()) {
                return;
            }
            Thread.onSpinWait();
        }
        turn.lock();
    }

    private static int counterOf(int stripe) {
        return (stripe + 1) * STRIDE;
    }
}
