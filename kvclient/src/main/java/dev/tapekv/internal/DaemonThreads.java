package dev.tapekv.internal;

import java.util.concurrent.ThreadFactory;

/** Makes threads that never keep a program from exiting. */
public record DaemonThreads(String name) implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
