package dev.tapekv.internal.watch;

/** The pages of one watch, for one thread to wait for. */
public interface ChangeSource extends AutoCloseable {
    /** Blocks until there is a page. Once it has thrown, there is no other. */
    ChangePage next();

    /** Any thread may call. A {@link #next} that is waiting throws. */
    @Override
    void close();
}
