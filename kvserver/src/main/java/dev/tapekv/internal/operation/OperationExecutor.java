package dev.tapekv.internal.operation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.DamagedDataException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.compat.ReplicatedAccess;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.WorkLimit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** What a list of operations means: each sees the ones before it, and all are applied or none. */
public final class OperationExecutor {
    /** What one command's results may take of this JVM's heap. */
    public static final long OWN_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 3;

    private final Entry entry = new Entry();
    private final LongConsumer spend;
    /** The values that one batch may bring onto the heap: one of any size, unless the heap is too small for that. */
    private final long maxResultBytes;

    private long resultBytes;

    private OperationExecutor(ReadAccess access, LongConsumer spend) {
        long heapBytes = access instanceof ReplicatedAccess replicated ? replicated.heapBytes() : OWN_HEAP_BYTES;
        maxResultBytes = Math.min(2L * Limits.MAX_VALUE_BYTES, heapBytes);
        this.spend = spend;
    }

    /** Whether {@link #apply} needs a {@link WriteAccess} for these. */
    public static boolean writes(List<Operation> operations) {
        for (Operation operation : operations) {
            if (operation.kind().writes()) {
                return true;
            }
        }
        return false;
    }

    /** Throws unless every member of a cluster at this level can read and run these. */
    public static void requireKnown(FeatureLevel level, List<Operation> operations) {
        for (Operation operation : operations) {
            FeatureLevel since = switch (operation.kind()) {
                case GET, HEAD, PUT, DELETE, EXPIRE -> FeatureLevel.INITIAL;
            };
            level.require(since, "this kind of operation");
        }
    }

    /** If this throws, nothing was changed. */
    public static BatchOutcome apply(ReadAccess access, List<Operation> operations) {
        return apply(access, operations, new WorkLimit()::spend);
    }

    /** For a batch whose work counts toward that of a command or transaction. */
    public static BatchOutcome apply(ReadAccess access, List<Operation> operations, LongConsumer spend) {
        requireKnown(FeatureLevel.of(access), operations);
        if (operations.size() == 1 || !writes(operations)) {
            return new OperationExecutor(access, spend).run(access, operations);
        }
        WriteAccess writer = (WriteAccess) access;
        boolean committed = false;
        writer.begin();
        try {
            BatchOutcome outcome = new OperationExecutor(access, spend).run(writer, operations);
            if (outcome.isApplied()) {
                writer.commit();
                committed = true;
            }
            return outcome;
        } finally {
            if (!committed) {
                writer.rollback();
            }
        }
    }

    private BatchOutcome run(ReadAccess access, List<Operation> operations) {
        List<Outcome> outcomes = new ArrayList<>(operations.size());
        for (Operation operation : operations) {
            if (outcomes.size() % PrefetchKeys.CAPACITY == 0) {
                prefetch(access, operations, outcomes.size());
            }
            Limits.checkKey(operation.key().length);
            Slice key = Slice.of(operation.key());
            boolean present = isPresent(access, key, operation);
            if (!holds(operation.condition(), present)) {
                return BatchOutcome.failedAt(outcomes.size());
            }
            outcomes.add(
                    switch (operation.kind()) {
                        case GET -> present ? found(true) : Outcome.ABSENT;
                        case HEAD -> present ? found(false) : Outcome.ABSENT;
                        case PUT -> put((WriteAccess) access, key, operation, present);
                        case DELETE -> ((WriteAccess) access).delete(key) ? Outcome.DELETED : Outcome.ABSENT;
                        case EXPIRE -> present ? expire((WriteAccess) access, key, operation) : Outcome.ABSENT;
                    });
        }
        return BatchOutcome.applied(outcomes);
    }

    private static void prefetch(ReadAccess access, List<Operation> operations, int from) {
        if (operations.size() - from > 1) {
            PrefetchKeys keys = new PrefetchKeys();
            for (int i = from; i < operations.size() && !keys.isFull(); i++) {
                keys.add(Slice.of(operations.get(i).key()));
            }
            access.prefetch(keys);
        }
    }

    private boolean isPresent(ReadAccess access, Slice key, Operation operation) {
        try {
            boolean found = access.get(key, entry);
            if (found) {
                spend.accept(entry.valueLength());
            }
            return found;
        } catch (DamagedDataException e) {
            boolean replaces = operation.kind() == Operation.Kind.PUT || operation.kind() == Operation.Kind.DELETE;
            if (replaces && operation.condition() instanceof Condition.None) {
                return true;
            }
            throw e;
        }
    }

    private boolean holds(Condition condition, boolean present) {
        if (condition instanceof Condition.Absent) {
            return !present;
        }
        if (condition instanceof Condition.Present) {
            return present;
        }
        if (condition instanceof Condition.VersionIn in) {
            return present && in.versions().contains(entry.version());
        }
        if (condition instanceof Condition.VersionNotIn notIn) {
            return !present || !notIn.versions().contains(entry.version());
        }
        if (condition instanceof Condition.ValueIs is) {
            return present && entry.valueLength() == is.value().length && Arrays.equals(entry.copyValue(), is.value());
        }
        return true;
    }

    private Outcome found(boolean withValue) {
        if (withValue && (resultBytes += entry.valueLength()) > maxResultBytes) {
            throw new LimitExceededException(
                    "the values that one batch reads are limited to " + maxResultBytes + " bytes in all");
        }
        byte[] value = withValue ? entry.copyValue() : null;
        return new Outcome(true, entry.version(), value, entry.expiresAtMillis(), mediaType());
    }

    private String mediaType() {
        return entry.mediaType().length() == 0 ? "" : entry.mediaType().toString();
    }

    private static Outcome put(WriteAccess access, Slice key, Operation operation, boolean present) {
        long expiresAt = expiryOf(operation, access.now());
        String type = operation.mediaType();
        long version = access.put(
                key, Slice.of(operation.value()), expiresAt, type.isEmpty() ? null : Slice.of(type.getBytes(UTF_8)));
        return new Outcome(present, version, null, expiresAt, type);
    }

    private Outcome expire(WriteAccess access, Slice key, Operation operation) {
        long expiresAt = expiryOf(operation, access.now());
        if (expiresAt != 0 && expiresAt <= access.now()) {
            access.delete(key);
            return Outcome.DELETED;
        }
        return new Outcome(true, access.putCopy(key, entry, expiresAt), null, expiresAt, mediaType());
    }

    private static long expiryOf(Operation operation, long nowMillis) {
        long ttl = operation.ttlMillis();
        return ttl == 0 ? operation.expiresAtMillis() : nowMillis + Math.min(ttl, Long.MAX_VALUE - nowMillis);
    }
}
