package dev.tapekv.internal.actor;

import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.nustaq.kontraktor.Actor;
import org.nustaq.kontraktor.Actors;
import org.nustaq.kontraktor.impl.DispatcherThread;
import org.nustaq.kontraktor.impl.SimpleScheduler;

/**
 * A Kontraktor actor whose thread runs an {@link EventLoop} between messages, where the stock scheduler would sleep.
 *
 * <p>Messages are sent with {@link Actor#tell}, not through a generated proxy: making one takes a quarter of a second,
 * and prints warnings about {@code Unsafe} on Java 24 and later.
 */
final class ActorThread extends SimpleScheduler {
    /** Sockets get a turn after this many messages, so that neither kind of caller starves the other. */
    private static final int MESSAGES_PER_TURN = 64;

    /** Or after this long, so that a task that sends itself slice after slice leaves room between them. */
    private static final long TURN_NANOS = 1_000_000;

    static {
        loadWithDaemonTimer();
    }

    private final Worker worker = new Worker();
    private final EventLoop loop;
    private volatile boolean stopping;

    /** Public because Kontraktor calls it by reflection. */
    public static final class Worker extends Actor<Worker> {
        private static final long serialVersionUID = 1;

        public void perform(Runnable task) {
            EventLoop.runGuarded(task);
        }
    }

    ActorThread(EventLoop loop) {
        super("without a thread");
        this.loop = loop;
        myThread = new Dispatcher();
        myThread.setName("tapekv-actor");
        myThread.setDaemon(true);
        worker.__self = worker;
        worker.__scheduler = this;
        worker.__mailbox = new ConcurrentLinkedQueue<>();
        worker.__cbQueue = new ConcurrentLinkedQueue<>();
        myThread.addActor(worker);
        myThread.start();
    }

    Thread thread() {
        return myThread;
    }

    void send(Runnable task) {
        worker.tell("perform", task);
        loop.wakeUp();
    }

    /** Ends the thread once the mailbox is empty. */
    void stop() {
        stopping = true;
        send(() -> {});
    }

    private final class Dispatcher extends DispatcherThread {
        Dispatcher() {
            super(ActorThread.this, false);
        }

        @Override
        public void run() {
            schedulePendingAdds();
            while (!stopping || !isEmpty()) {
                loop.armWakeUp();
                loop.turn(isEmpty() && !stopping);
                deliverMessages();
            }
            loop.close();
        }

        private void deliverMessages() {
            long startNanos = System.nanoTime();
            int delivered = 0;
            while (delivered < MESSAGES_PER_TURN && pollQs() && System.nanoTime() - startNanos < TURN_NANOS) {
                delivered++;
            }
        }
    }

    /**
     * Loading Kontraktor starts a timer thread that would keep the JVM from exiting. A thread joins its creator's group,
     * which tells whether we started it, and may replace it, or whether the application uses Kontraktor too.
     */
    private static void loadWithDaemonTimer() {
        ThreadGroup group = new ThreadGroup("tapekv-kontraktor");
        CompletableFuture.runAsync(new TimerSwap(group), task -> new Thread(group, task).start())
                .join();
    }

    /** Not a lambda: that would wait for this class's initializer, which waits for it. */
    private record TimerSwap(ThreadGroup group) implements Runnable {
        @Override
        public void run() {
            Timer original = Actors.delayedCalls;
            if (group.activeCount() > 1) {
                Actors.delayedCalls = new Timer("kontraktor-timer", true);
                original.cancel();
            }
        }
    }
}
