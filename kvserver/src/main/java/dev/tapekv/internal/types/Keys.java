package dev.tapekv.internal.types;

import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.metrics.Lookups;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.SharedAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import org.jspecify.annotations.Nullable;

/**
 * What can be done to a key, whatever its value: finding, expiring, renaming and deleting it. One thread reuses an
 * instance, under a lock that it holds. A method named "found" acts on the key that {@link #findAny} has just found.
 */
public final class Keys {
    /** In place of the moment at which a key expires. */
    public static final long NEVER = 0;

    /** In place of a key's new version, after a write that has deleted it. */
    public static final long DELETED = 0;

    /** Each clear makes a new index, and a transaction keeps the old ones until it ends. This allows it about 1,000. */
    private static final long CLEAR_WORK_BYTES = WorkLimit.MAX_BYTES >> 10;

    private static final Lookups UNCOUNTED = new Lookups();

    private final Entry entry = new Entry();
    private final WorkLimit work = new WorkLimit();
    private Lookups lookups = UNCOUNTED;
    private boolean countsLookups;
    private @Nullable ReadAccess reader;
    private @Nullable WriteAccess writer;

    /** No other thread may count in {@code counts}. */
    public void countIn(Lookups counts) {
        lookups = counts;
    }

    /** Whether the following lookups count as hits and misses. Those that a write makes do not. */
    public void countLookups(boolean counts) {
        countsLookups = counts;
    }

    /** Gives the following calls a lock that the caller holds, or none. Writes need a {@link WriteAccess}. */
    public Keys use(@Nullable ReadAccess access) {
        reader = access;
        writer = access instanceof WriteAccess writeAccess ? writeAccess : null;
        return this;
    }

    /** Until the next {@link #use}, no key expires between one read and another. */
    public void stopTime() {
        if (reader instanceof SharedAccess shared) {
            reader = shared.withTimeStopped();
        }
    }

    public ReadAccess reader() {
        if (reader == null) {
            throw new IllegalStateException("only a command that is declared READ or WRITE may use the store");
        }
        return reader;
    }

    public WriteAccess writer() {
        if (writer == null) {
            throw new IllegalStateException("only a command that is declared WRITE may change the store");
        }
        return writer;
    }

    /** What the last lookup found. */
    public Entry entry() {
        return entry;
    }

    public WorkLimit work() {
        return work;
    }

    /** Finds a key of any type. */
    public boolean findAny(Slice key) {
        return charge(reader().get(key, entry));
    }

    /** Throws a {@code WrongTypeException} if the key holds another type. */
    public boolean find(Slice key, ValueType type) {
        boolean found = findAny(key);
        if (found) {
            entry.require(type);
        }
        return found;
    }

    /** Finds a string. */
    public boolean find(Slice key) {
        return find(key, ValueType.STRING);
    }

    /** As {@link ReadAccess#getUnchecked}. */
    public boolean findUnchecked(Slice key) {
        boolean found = charge(reader().getUnchecked(key, entry));
        return found && (entry.type() == ValueType.STRING || find(key));
    }

    private boolean charge(boolean found) {
        if (countsLookups) {
            lookups.countAlone(found);
        }
        if (found && !isReadOnDemand()) {
            work.spend(entry.valueLength());
        }
        return found;
    }

    /** Call it before going through all of the value that was found. */
    public void chargeChunks() {
        if (isReadOnDemand()) {
            work.spend(entry.valueLength());
        }
    }

    /** Members at the first level must agree on the work with those that read every value whole. */
    private boolean isReadOnDemand() {
        return entry.isChunked() && entry.isLarge() && !entry.isUnchecked() && FeatureLevel.EFFECTS.appliesTo(reader());
    }

    /** Returns whether the key was present. Its value is not read. */
    public boolean delete(Slice key) {
        return writer().delete(key);
    }

    public void clear(int database) {
        work.spend(CLEAR_WORK_BYTES);
        writer().clear(database);
    }

    public void clearAll() {
        work.spend(CLEAR_WORK_BYTES);
        writer().clear();
    }

    /** Returns whether the key was present, and met the condition. */
    public boolean expire(Slice key, long atMillis, ExpiryCondition condition) {
        boolean applies = findAny(key) && condition.allows(entry.expiresAtMillis(), atMillis);
        if (applies) {
            expireFound(key, atMillis);
        }
        return applies;
    }

    /** Returns the new version, or {@link #DELETED} if the moment has passed. */
    public long expireFound(Slice key, long atMillis) {
        if (atMillis <= writer().now()) {
            delete(key);
            return DELETED;
        }
        return writer().putCopy(key, entry, atMillis);
    }

    /** Returns whether there was an expiry to remove. */
    public boolean persist(Slice key) {
        return findAny(key) && persistFound(key) != entry.version();
    }

    /** Returns the key's version, which stays as it is if there was no expiry to remove. */
    public long persistFound(Slice key) {
        return entry.expires() ? writer().putCopy(key, entry, NEVER) : entry.version();
    }

    /** Returns false if the target is in the way, or is the source. Throws if the source is absent. */
    public boolean rename(Slice source, Slice target, boolean replace) {
        boolean blocked = !replace && findAny(target);
        if (!findAny(source)) {
            throw new CommandException("ERR no such key");
        }
        if (blocked || source.sameKey(target)) {
            return false;
        }
        WriteAccess store = writer();
        store.begin();
        try {
            if (entry.hasParts()) {
                store.moveParts(entry.partsId(), target);
            }
            store.putCopy(target, entry, entry.expiresAtMillis());
            store.delete(source);
            store.commit();
            return true;
        } catch (RuntimeException | Error e) {
            store.rollback();
            throw e;
        }
    }
}
