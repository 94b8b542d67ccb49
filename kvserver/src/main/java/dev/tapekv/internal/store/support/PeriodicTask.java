package dev.tapekv.internal.store.support;

import java.util.concurrent.locks.LockSupport;

/** A daemon thread that does one job at intervals, or sooner when woken. */
public final class PeriodicTask {
    private final Thread thread;
    private volatile boolean stopping;

    public PeriodicTask(String name, long intervalNanos, Runnable job, FailureLatch failure) {
        thread = new Thread(() -> run(intervalNanos, job, failure), name);
        thread.setDaemon(true);
    }

    private void run(long intervalNanos, Runnable job, FailureLatch failure) {
        while (!stopping) {
            try {
                job.run();
            } catch (OutOfMemoryError somebodyElses) {
                // The heap is the application's. Forcing must go on once it has room again.
            } catch (RuntimeException | InternalError | LinkageError e) {
                failure.fail(e);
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
