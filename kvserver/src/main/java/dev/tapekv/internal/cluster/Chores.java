package dev.tapekv.internal.cluster;

import dev.tapekv.StoreClosedException;
import dev.tapekv.internal.cluster.config.Pause;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** A member's recurring work. Each chore has its own thread, so that one that waits holds up no other. */
final class Chores {
    interface Chore {
        void run() throws IOException;
    }

    private final Consumer<String> stopMember;
    private final ThreadFactory threadFactory;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;

    Chores(Consumer<String> stopMember, ThreadFactory threadFactory) {
        this.stopMember = stopMember;
        this.threadFactory = threadFactory;
    }

    void every(long millis, Chore chore) {
        threads.add(threadFactory.newThread(() -> repeat(millis, chore)));
    }

    void start() {
        threads.forEach(Thread::start);
    }

    void stop() {
        stopped = true;
    }

    boolean isStopped() {
        return stopped;
    }

    private void repeat(long millis, Chore chore) {
        for (; !stopped; Pause.millis(millis)) {
            try {
                chore.run();
            } catch (StoreClosedException | OutOfMemoryError passing) {
                // The store's files are being replaced, or a request has taken the heap. The next round will do.
            } catch (IOException | RuntimeException e) {
                stopMember.accept(e.getMessage() == null ? e.toString() : e.getMessage());
            }
        }
    }
}
