package dev.tapekv.internal.disk;

import java.io.IOException;
import java.util.List;

/**
 * One folder, and everything the store asks of the operating system, so that a test can fail any call or forget what
 * was not forced. Any thread may call; an interrupt disturbs nothing.
 */
public interface Disk extends AutoCloseable {
    /** Makes this process the folder's only owner until {@link #close}. */
    void lock() throws IOException;

    List<String> list() throws IOException;

    /** Opens an empty file, replacing any of that name. The name is durable after {@link #forceFolder}. */
    DiskFile create(String name) throws IOException;

    DiskFile open(String name) throws IOException;

    /** Atomically, replacing any file of the new name. */
    void rename(String from, String to) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String name) throws IOException;

    /** Lets readers in other processes take a {@link ReaderLease}. */
    default void admitReaders() throws IOException {}

    /** Deletes a file that such readers may have mapped. Call {@link #releaseDeleted} now and then. */
    default void deleteShared(String name) throws IOException {
        delete(name);
    }

    /** Gets back the space of deleted files that only stopped readers still have. */
    default void releaseDeleted() throws IOException {}

    /** Makes creates, renames and deletes durable. */
    void forceFolder() throws IOException;

    long usableBytes();

    /** Zeroed memory outside the heap. */
    Mapping allocate(int bytes);

    /** The bytes of the folder that {@link #admitReaders} takes for itself. */
    long overheadBytes();

    /** How messages name a file; the empty name is the folder. */
    String describe(String name);

    @Override
    void close() throws IOException;
}
