package dev.tapekv.embedded;

import dev.tapekv.KeyValueStore;
import dev.tapekv.Plugin;
import dev.tapekv.Procedure;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.reader.StoreReader;
import dev.tapekv.internal.store.support.StoreOptions;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A store in a folder, owned by one process and {@linkplain Builder#readOnly read} by any others, with its data outside the heap. Any number of threads may call it:
 * blocking calls run on the caller's thread, reads in parallel and writes one at a time, and asynchronous calls run on
 * the store's actor. Interrupts do not disturb it, it prints nothing, and its own threads are daemons.
 *
 * <p>A write that has returned survives the death of the process. A store that was not closed only opens more slowly.
 */
public interface EmbeddedStore extends KeyValueStore {
    /** What {@link #read} returns for an absent key. */
    int ABSENT = -1;

    /** As the HTTP port of {@link #publish}: TCP only, which needs no further dependency. */
    int NO_HTTP = ServerOptions.OFF;

    /**
     * Opens the store in a folder with the default settings, or creates one if the folder is empty or missing.
     *
     * @throws TapeKvException if the folder is in use, holds something else, or is damaged
     */
    static EmbeddedStore open(Path folder) {
        return builder(folder).open();
    }

    /** Starts the settings for opening {@code folder}. */
    static Builder builder(Path folder) {
        return new Builder(folder);
    }

    /**
     * Copies the key's value to the start of {@code buffer}, allocating nothing.
     *
     * @return the value's length, or {@link #ABSENT}. If that is more than the buffer holds, nothing was copied.
     */
    int read(byte[] key, byte[] buffer);

    /**
     * Does {@code lengths[i] = read(keys[i], buffers[i])} for every key, at one moment and allocating nothing. On a large
     * store it is several times faster than single reads, from about 16 keys on. Writers wait meanwhile.
     */
    void readAll(byte[][] keys, byte[][] buffers, int[] lengths);

    /**
     * Serves this store on 127.0.0.1, as {@code tapekv serve} would, to anyone on this machine. Port 0 is any free one.
     *
     * @throws TapeKvException if a port is taken, or HTTP is asked for and its libraries are missing
     */
    Publication publish(int port, int httpPort);

    /** As {@link #publish(int, int)}, on the address {@code bind}, for those who know the password. There is no TLS. */
    Publication publish(String bind, int port, int httpPort, String password);

    /**
     * Copies the store, as it is at one moment, to a folder that is empty or missing and lies outside its own. Writes go on
     * meanwhile. The copy is on the disk when this returns, and opens like any store; an unfinished one does not open.
     */
    void backup(Path folder);

    /** Returns once all writes that have returned so far would survive a power cut. */
    void sync();

    /** The store's sizes and state, at little cost. */
    Stats stats();

    /** A glance at a store. The counts of events start at 0 when it is opened, and stay so in a read-only one. */
    interface Stats {
        /** In all databases, with the expired keys that have yet to be removed. */
        long keys();

        /** The keys that have an expiry. */
        long expiringKeys();

        /**
         * The records in use, with their headers. A read-only store goes on counting a deleted collection or large value
         * until the owner has cleaned it away.
         */
        long liveBytes();

        /** The records that are garbage, and have yet to be cleaned away. */
        long deadBytes();

        /** What the folder takes. A read-only store counts only the log. */
        long diskBytes();

        /** The memory outside the heap that the indexes take in this process. */
        long indexBytes();

        /** How many keys have been removed because they expired. */
        long expiredKeys();

        /** How many keys a cache has dropped to make room. */
        long evictedKeys();

        /** How often the log has been forced to the disk. */
        long syncs();

        /** Whether puts are being refused for want of space. */
        boolean diskFull();

        /** Whether writes are refused until the store is reopened. */
        boolean failed();
    }

    /** The settings of an embedded store. One thread at a time may use a builder. */
    final class Builder {
        /** Made early: the first logger reads files, which a warning that descriptors have run out could not. */
        private static final System.Logger LOG = System.getLogger(EmbeddedStore.class.getName());

        private final Path folder;
        private final StoreOptions options = new StoreOptions().onWarning(Builder::warn, Builder::alert);
        private Procedures procedures = Procedures.NONE;
        private boolean readOnly;

        private Builder(Path folder) {
            this.folder = Objects.requireNonNull(folder, "folder");
        }

        /**
         * Chooses what a power cut may lose. By default it is about the last second of writes. With {@code true} it is
         * nothing that was acknowledged: each call waits for the disk, and concurrent ones share the wait.
         */
        public Builder syncAlways(boolean always) {
            options.syncAlways(always);
            return this;
        }

        /**
         * Opens an existing store only to read it, whether or not another process owns it, and changes no file. Each call
         * sees every write that the owner had acknowledged when it began. Writes, watches, {@link #publish}, {@link #backup}
         * and {@link #sync} throw {@link UnsupportedOperationException}, and the settings for writing have no effect.
         */
        public Builder readOnly(boolean readOnly) {
            this.readOnly = readOnly;
            return this;
        }

        /** Bounds the folder's size, at 1 MiB or more. Past it, puts throw {@link dev.tapekv.DiskFullException}. */
        public Builder maxDiskBytes(long bytes) {
            options.maxDiskBytes(bytes);
            return this;
        }

        /**
         * Makes the store a persistent cache: at {@link #maxDiskBytes}, which must be set too, it deletes the keys that have
         * not been read or written lately, rather than refusing puts.
         */
        public Builder evictWhenFull(boolean evicts) {
            options.evictWhenFull(evicts);
            return this;
        }

        /**
         * Keeps this much of the newest log from being cleaned, so that a {@link dev.tapekv.Watch} can fall behind or resume by
         * so much. The default is 16 MiB. It gives way when the disk is nearly full.
         */
        public Builder historyBytes(long bytes) {
            options.historyBytes(bytes);
            return this;
        }

        /**
         * Installs a procedure, for this program and for the clients of a published store.
         *
         * @param name 1 to 64 ASCII letters, digits, dots, hyphens and underscores; not one that is taken
         */
        public Builder procedure(String name, Procedure procedure) {
            procedures = procedures.with(name, procedure);
            return this;
        }

        /** Installs all of a plugin's procedures. */
        public Builder plugin(Plugin plugin) {
            plugin.procedures().forEach(this::procedure);
            return this;
        }

        /** Opens the store, as {@link EmbeddedStore#open} does. */
        public EmbeddedStore open() {
            if (options.evictsWhenFull() && options.maxDiskBytes() == Long.MAX_VALUE) {
                throw new IllegalStateException("evictWhenFull needs maxDiskBytes, the size of the cache");
            }
            return readOnly
                    ? new ReadOnlyStore(StoreReader.open(folder, options), procedures)
                    : new LocalStore(folder, Store.open(folder, options), procedures);
        }

        /** Below what the JDK's logging prints by default; the calls that a trouble affects throw as well. */
        private static void warn(String warning) {
            LOG.log(Level.DEBUG, warning);
        }

        private static void alert(String warning) {
            LOG.log(Level.WARNING, warning);
        }
    }
}
