package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import org.jspecify.annotations.Nullable;

/**
 * The store, while its lock is held exclusively. A write that throws has changed nothing. One that returns survives a
 * killed process (in a group: once that commits), and may be acknowledged as {@code Store.ticket} describes.
 */
public interface WriteAccess extends ReadAccess {
    /** Stores a value that never expires, and returns its version: positive, and greater than all before it. */
    long put(Slice key, Slice value);

    /**
     * Stores a value, and returns its version.
     *
     * @param expiresAtMillis the last moment of its life plus one, or 0 for never
     * @param mediaType null or empty for none
     */
    long put(Slice key, Slice value, long expiresAtMillis, @Nullable Slice mediaType);

    /**
     * Stores the record of {@code source}, which this access just filled, under {@code key} (the same or
     * another), without bringing a large value onto the heap. Returns the new version. Parts that {@code key} owns
     * stay as they are. Other parts are copied if they are a string's, and are otherwise the caller's to copy.
     */
    long putCopy(Slice key, Entry source, long expiresAtMillis);

    /**
     * Lays {@code patch} over a string, with zeros in any gap, and writes only the chunks that it touches.
     *
     * @param found the key's entry, which this access just filled, or null if the key is absent
     * @return false, with nothing done, if the value must be put whole, as a short one is
     */
    boolean patch(Slice key, @Nullable Entry found, int offset, Slice patch);

    /**
     * Stores a collection's own record, and returns its version. One that is no longer than the record that it replaces
     * works on a full disk, so that elements can still be removed.
     *
     * @param partsId from {@link #newParts}, or {@link PartKey#NO_PARTS}
     */
    long putHeader(Slice key, ValueType type, long partsId, Slice value, long expiresAtMillis);

    /**
     * Returns a new id for the parts of a key. They are put and deleted like any key, but use up no versions, and they
     * are garbage unless the key has a header with this id by the time that the access is closed.
     */
    long newParts(Slice owner);

    /** Gives parts to another key. Call it in one group with the writes of both keys, before them. */
    void moveParts(long partsId, Slice owner);

    /** Whether the key is present, or damaged. It reads no value, and spares a write that follows its search. */
    boolean contains(Slice key);

    /** Returns whether the key was present. Works on a full disk, and on a damaged key. */
    boolean delete(Slice key);

    /** A {@link #delete} that records its cause, and does so for an expired key too. Returns whether it wrote a record. */
    boolean drop(Slice key, DeleteCause cause);

    /** Deletes every key of every database. */
    void clear();

    /** Deletes every key of one database. */
    void clear(int space);

    /**
     * Starts a group: its writes are seen at once by this access, and recovered whole or not at all. Groups nest, and
     * an inner one can roll back alone. {@link #close} rolls back any that are still open.
     */
    void begin();

    /**
     * Starts the outermost group of a replica, at a time and a version count that all replicas agree on, whatever this
     * one has tried and rolled back. The limit on a group's writes applies to each group directly inside it.
     */
    void beginReplicated(long nowMillis, long lastVersion);

    /** Ends the innermost group. If this throws, the group is still open, and must be rolled back. */
    void commit();

    /** Undoes the innermost group. Never fails. */
    void rollback();

    /** The newest version given out, or a number above it. Deletes and {@link #clear} advance it too. */
    long lastVersion();

    /**
     * Records a replica's own bookkeeping, such as its applied position; it is no key, and outlives {@link #clear}. In a
     * group it is atomic with the writes that it describes. It carries the store's time and last version along.
     */
    void putReplicaState(Slice state);

    /** The bytes last given to {@link #putReplicaState}; empty if none. */
    byte[] replicaState();
}
