package dev.tapekv.internal.command.session;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.KeyWatch;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** What a connection has watched and queued so far. The memory that it takes is charged to the connection. */
public final class TransactionDraft {
    static final int MAX_COMMANDS = 500_000;
    static final int MAX_WATCHED_KEYS = 100_000;

    private static final long MAX_HEAP_BYTES = 256 << 20;
    private static final int WATCH_HEAP_BYTES = 320;

    private record Name(int database, ByteBuffer key) {}

    private final MemoryQuota quota;
    private final Map<Name, WatchedKey> watches = new LinkedHashMap<>();

    /** For the watched keys that were absent, and so have no version to compare. */
    private final List<KeyWatch> absentKeys = new ArrayList<>();

    private final List<Request> requests = new ArrayList<>();
    private long heapBytes;
    private boolean queuing;
    private boolean doomed;
    private boolean watchFailed;

    TransactionDraft(MemoryQuota quota) {
        this.quota = quota;
    }

    /** Whether the connection is between {@code MULTI} and {@code EXEC}. */
    public boolean isQueuing() {
        return queuing;
    }

    public void startQueuing() {
        queuing = true;
    }

    public int queuedCount() {
        return requests.size();
    }

    /** Only this store can tell whether such a key came and went. */
    public boolean watchesAbsentKey() {
        return !absentKeys.isEmpty();
    }

    /** A command was refused, so the others must not run without it. */
    public void doom() {
        doomed = true;
        requests.clear();
        watches.clear();
        release();
    }

    /** A key could not be watched, so nothing proves that it stays unchanged. */
    public void failWatch() {
        watchFailed = true;
    }

    public void watch(Slice key, Keys keys, Store store) {
        Slice copy = key.copy();
        Name identity = new Name(key.space(), ByteBuffer.wrap(copy.array()));
        if (watches.containsKey(identity)) {
            return;
        }
        if (watches.size() == MAX_WATCHED_KEYS) {
            throw new LimitExceededException("a connection may watch at most " + MAX_WATCHED_KEYS + " keys");
        }
        reserve((long) key.length() + WATCH_HEAP_BYTES);
        long version = WatchedKey.versionOf(key, keys);
        watches.put(identity, new WatchedKey(copy, version));
        if (version == WatchedKey.ABSENT) {
            absentKeys.add(store.watch(key));
        }
    }

    public void queue(Request request) {
        if (doomed) {
            return;
        }
        if (requests.size() == MAX_COMMANDS) {
            throw new LimitExceededException("a transaction is limited to " + MAX_COMMANDS + " commands");
        }
        reserve(request.heapBytes());
        requests.add(request.copy());
    }

    /** Throws the error that {@code EXEC} gets if there is nothing to run. */
    public <T> T finish(BiFunction<List<WatchedKey>, List<Request>, T> transaction) {
        if (!queuing) {
            throw new CommandException("ERR EXEC without MULTI");
        }
        if (doomed) {
            throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
        }
        if (watchFailed || absentKeys.stream().anyMatch(KeyWatch::sawPut)) {
            return transaction.apply(List.of(new WatchedKey(new Slice(), WatchedKey.SPOILT)), List.of());
        }
        return transaction.apply(List.copyOf(watches.values()), requests);
    }

    public void release() {
        absentKeys.forEach(KeyWatch::close);
        absentKeys.clear();
        quota.release(heapBytes);
        heapBytes = 0;
    }

    private void reserve(long bytes) {
        if (heapBytes + bytes > MAX_HEAP_BYTES) {
            throw new LimitExceededException("a transaction is limited to " + (MAX_HEAP_BYTES >> 20) + " MiB");
        }
        quota.reserve(bytes);
        heapBytes += bytes;
    }
}
