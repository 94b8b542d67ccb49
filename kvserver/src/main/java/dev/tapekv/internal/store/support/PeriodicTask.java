package dev.tapekv.internal.store.support;

import dev.tapekv.internal.DaemonThreads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A daemon thread that does one job at intervals, or sooner when woken. */
public final class PeriodicTask {
    private final Thread thread;
    private volatile boolean stopping;

    public PeriodicTask(String name, long intervalNanos, Runnable job, Consumer<Throwable> onFailure) {
        thread = new DaemonThreads(name).newThread(() -> run(intervalNanos, job, onFailure));
    }

    private void run(long intervalNanos, Runnable job, Consumer<Throwable> onFailure) {
        while (!stopping) {
            try {
                job.run();
            } catch (OutOfMemoryError somebodyElses) {
                // The heap is the application's. Forcing must go on once it has room again.
            } catch (RuntimeException | InternalError | LinkageError e) {
                onFailure.accept(e);
            }
            if (!Thread.interrupted() && !stopping) {
                LockSupport.parkNanos(intervalNanos);
            }
        }
    }

    public void start() {
        thread.start();
    }

    public void wake() {
        LockSupport.unpark(thread);
    }

    public void stop() {
        stopping = true;
        wake();
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
