package dev.tapekv.internal.transaction;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.Transaction;
import dev.tapekv.TransactionConflictException;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.range.RangeBatch;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a store's transactions until they commit. Backing off alone would let quick transactions starve a slow one, so
 * one that keeps losing has two more remedies: if it only reads, it fetches at one moment what it read the last time; and
 * it asks the other transactions of this store object to pause.
 */
public final class TransactionRunner {
    public static final int MAX_ATTEMPTS = 100;

    private static final int SHARED_ATTEMPTS = 4;
    private static final long MAX_TURN_WAIT_MILLIS = 500;
    private static final long MIN_BACKOFF_NANOS = 50_000;
    private static final long MAX_BACKOFF_NANOS = 200_000_000;
    private static final int MAX_BACKOFF_DOUBLINGS = 7;

    /** For progress only. An attempt that cannot have its turn goes without, so user code cannot deadlock on it. */
    private final ReadWriteLock turns = new ReentrantReadWriteLock();

    /** Runs one transaction on {@code store}, to which {@code applyRanges} applies a batch with ranges. */
    public <T extends @Nullable Object> T run(
            ByteStore store,
            Function<RangeBatch, RangeBatch.Result> applyRanges,
            int maxAttempts,
            Function<? super Transaction, ? extends T> work) {
        Objects.requireNonNull(work, "work");
        RangeBatch likelyReads = null;
        for (int number = 1; ; number++) {
            ReadSet reads = new ReadSet(store, applyRanges);
            TransactionAttempt attempt = new TransactionAttempt(store, reads);
            Lock turn = number <= SHARED_ATTEMPTS ? turns.readLock() : turns.writeLock();
            boolean hasTurn = await(turn);
            long startNanos = System.nanoTime();
            try {
                if (likelyReads != null) {
                    reads.prefetch(likelyReads);
                }
                T result;
                try {
                    result = work.apply(attempt);
                } catch (Throwable failure) {
                    if (!isConflict(failure, reads)) {
                        throw failure;
                    }
                    throw new ReadSet.Conflict();
                }
                attempt.commit();
                return result;
            } catch (ReadSet.Conflict e) {
                likelyReads = attempt.hasWrites() ? null : reads.toRepeat();
            } finally {
                attempt.end();
                if (hasTurn) {
                    turn.unlock();
                }
            }
            if (number == maxAttempts) {
                throw new TransactionConflictException(
                        "the transaction changed nothing: others changed what it had read," + " in each of "
                                + maxAttempts + " attempts; read less in it, or try again");
            }
            backOff(number, System.nanoTime() - startNanos);
        }
    }

    /** Whether the function may have thrown only because it saw a mix of moments. */
    private static boolean isConflict(Throwable failure, ReadSet reads) {
        if (failure instanceof OutcomeUnknownException || failure instanceof StoreUnavailableException) {
            return false;
        }
        try {
            return !reads.isConsistent();
        } catch (TapeKvException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    private static boolean await(Lock turn) {
        try {
            return turn.tryLock(MAX_TURN_WAIT_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** In proportion to the attempt, which is as long as its rivals' are likely to be. */
    private static void backOff(int conflicts, long attemptNanos) {
        long ceiling = Math.max(attemptNanos, MIN_BACKOFF_NANOS) << Math.min(conflicts - 1, MAX_BACKOFF_DOUBLINGS);
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(Math.min(ceiling, MAX_BACKOFF_NANOS)));
    }
}
