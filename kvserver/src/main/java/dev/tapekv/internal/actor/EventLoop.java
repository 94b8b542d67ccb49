package dev.tapekv.internal.actor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The selector that the actor's thread waits in. Only that thread may use it, except for {@link #wakeUp}. */
public final class EventLoop {
    /** The longest that a turn waits while there are channels, so that their timeouts are noticed. */
    private static final long TICK_MILLIS = 250;

    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
    /** A yield that takes this long has given the core to a busy thread, such as the compiler's. */
    private static final long LONG_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    private static final long SHARED_CORE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Selector selector;
    private final AtomicBoolean mayBeWaiting = new AtomicBoolean();
    private final Consumer<SelectionKey> onReady = this::onReady;
    private volatile boolean turnForced;
    private Runnable[] afterTurn = {};
    private long idleSinceNanos;
    private boolean waiting;
    private boolean worthPolling;
    private @Nullable SelectionKey lastReady;
    private long sharedCoreUntilNanos = System.nanoTime();

    EventLoop() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot open a selector", e);
        }
    }

    /** Runs {@code onReady} whenever the channel is ready for what its key asks. */
    public SelectionKey register(SelectableChannel channel, int interest, Runnable onReady)
            throws ClosedChannelException {
        return channel.register(selector, interest, onReady);
    }

    /** Runs a quick task after each turn: after a wake-up, and a few times a second while there are channels. */
    public void addAfterTurn(Runnable task) {
        afterTurn = Arrays.copyOf(afterTurn, afterTurn.length + 1);
        afterTurn[afterTurn.length - 1] = task;
    }

    public void removeAfterTurn(Runnable task) {
        afterTurn = Arrays.stream(afterTurn).filter(other -> other != task).toArray(Runnable[]::new);
    }

    /** Lets go of closed channels now. Until then a closed listener keeps its port. */
    public void releaseClosedChannels() {
        turn(false);
    }

    /** Makes sure that a turn ends after this call. Any thread may call, and it is a system call at most once a turn. */
    void wakeUp() {
        if (mayBeWaiting.get() && mayBeWaiting.compareAndSet(true, false)) {
            selector.wakeup();
        }
    }

    /** Like {@link #wakeUp}, for news that the loop does not look for before it waits. */
    public void forceTurn() {
        turnForced = true;
        selector.wakeup();
    }

    /** Must come before the last look at the mailbox, so that a message that the look misses ends the wait. */
    void armWakeUp() {
        mayBeWaiting.set(true);
    }

    void turn(boolean wait) {
        try {
            if (selector.keys().isEmpty()) {
                if (wait) {
                    selector.select();
                }
            } else if (wait) {
                awaitChannels();
            } else {
                mayBeWaiting.setRelease(false);
                selector.selectNow(onReady);
            }
        } catch (IOException | OutOfMemoryError e) {
            report(e);
        }
        waiting = false;
        mayBeWaiting.setRelease(false);
        turnForced = false;
        for (Runnable task : afterTurn) {
            runGuarded(task);
        }
    }

    void close() {
        try {
            selector.close();
        } catch (IOException e) {
            report(e);
        }
    }

    /**
     * Polls for a moment before it sleeps, if one client's requests have been coming that close together: a sleep and a wake-up
     * cost both sides more than the request does. With more clients, requests gather during a sleep, and polling only burns CPU.
     * Nor does it poll beside a busy thread, which a waking thread displaces sooner than a yielding one.
     */
    @SuppressWarnings("ThreadPriorityCheck") // The yield lets whoever shares this core make the next request.
    private void awaitChannels() throws IOException {
        idleSinceNanos = System.nanoTime();
        waiting = true;
        worthPolling &= idleSinceNanos - sharedCoreUntilNanos > 0;
        while (worthPolling && System.nanoTime() - idleSinceNanos < POLL_NANOS) {
            // Selecting swallows a wake-up, so each kind also leaves a mark.
            if (selector.selectNow(onReady) > 0 || !mayBeWaiting.get() || turnForced) {
                return;
            }
            Thread.yield();
            if (System.nanoTime() - idleSinceNanos > LONG_YIELD_NANOS) {
                sharedCoreUntilNanos = System.nanoTime() + SHARED_CORE_NANOS;
            }
        }
        worthPolling = false;
        selector.select(onReady, TICK_MILLIS);
    }

    private void onReady(SelectionKey key) {
        if (waiting) {
            waiting = false;
            worthPolling = System.nanoTime() - idleSinceNanos < POLL_NANOS;
        }
        if (key != lastReady) {
            lastReady = key;
            worthPolling = false;
        }
        runGuarded((Runnable) key.attachment());
    }

    /** Nothing that a task throws may end the thread: every client depends on it. */
    static void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            report(e);
        }
        Thread.interrupted(); // An interrupt left by a callback would make the loop spin.
    }

    /** Logs a failure that nobody expected. */
    public static void report(Throwable failure) {
        try {
            System.getLogger(EventLoop.class.getName()).log(Level.ERROR, "A task on the actor failed", failure);
        } catch (OutOfMemoryError ignored) {
            // Carrying on matters more than the report.
        }
    }
}
