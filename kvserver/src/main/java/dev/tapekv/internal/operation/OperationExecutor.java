package dev.tapekv.internal.operation;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.compat.ReplicatedAccess;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.SetCondition;
import dev.tapekv.internal.types.Strings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a list of operations means: each sees the ones before it, and all are applied or none. */
public final class OperationExecutor {
    /** What one command's results may take of this JVM's heap. */
    public static final long OWN_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 3;

    private final Keys keys;
    private final Strings strings;
    private final Entry entry;
    private final boolean initialLevel;

    /** The values that one batch may bring onto the heap: one of any size, unless the heap is too small for that. */
    private final long maxResultBytes;

    private long resultBytes;

    private OperationExecutor(Keys keys) {
        this.keys = keys;
        strings = new Strings(keys);
        entry = keys.entry();
        ReadAccess access = keys.reader();
        initialLevel = !FeatureLevel.EFFECTS.appliesTo(access);
        long heapBytes = access instanceof ReplicatedAccess replicated ? replicated.heapBytes() : OWN_HEAP_BYTES;
        maxResultBytes = Math.min(2L * Limits.MAX_VALUE_BYTES, heapBytes);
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
        return apply(new Keys().use(access), operations);
    }

    /** For a batch whose work counts toward that of a command or transaction. */
    public static BatchOutcome apply(Keys keys, List<Operation> operations) {
        requireKnown(FeatureLevel.of(keys.reader()), operations);
        if (operations.size() > 1) {
            keys.stopTime();
        }
        if (operations.size() == 1 || !Operations.anyWrites(operations)) {
            return new OperationExecutor(keys).run(operations);
        }
        WriteAccess writer = keys.writer();
        boolean committed = false;
        writer.begin();
        try {
            BatchOutcome outcome = new OperationExecutor(keys).run(operations);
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

    private BatchOutcome run(List<Operation> operations) {
        List<Outcome> outcomes = new ArrayList<>(operations.size());
        for (Operation operation : operations) {
            if (outcomes.size() % PrefetchKeys.CAPACITY == 0) {
                prefetch(operations, outcomes.size());
            }
            Limits.checkKey(operation.key().length);
            Outcome outcome = run(operation, Slice.of(operation.key()));
            if (outcome == null) {
                return BatchOutcome.failedAt(outcomes.size());
            }
            outcomes.add(outcome);
        }
        return BatchOutcome.applied(outcomes);
    }

    private void prefetch(List<Operation> operations, int from) {
        if (operations.size() - from > 1) {
            PrefetchKeys upcoming = new PrefetchKeys();
            for (int i = from; i < operations.size() && !upcoming.isFull(); i++) {
                upcoming.add(Slice.of(operations.get(i).key()));
            }
            keys.reader().prefetch(upcoming);
        }
    }

    /** Null if its condition does not hold. */
    private @Nullable Outcome run(Operation operation, Slice key) {
        boolean present = isPresent(operation, key);
        if (!holds(operation.condition(), present)) {
            return null;
        }
        return switch (operation.kind()) {
            case GET -> present ? found(true) : Outcome.ABSENT;
            case HEAD -> present ? found(false) : Outcome.ABSENT;
            case PUT -> put(key, operation, present);
            case DELETE -> keys.delete(key) ? Outcome.DELETED : Outcome.ABSENT;
            case EXPIRE -> present ? expire(key, operation) : Outcome.ABSENT;
        };
    }

    /** A write that replaces whatever is there reads no value, and so works on a damaged one. */
    private boolean isPresent(Operation operation, Slice key) {
        boolean replaces = operation.kind() == Operation.Kind.PUT || operation.kind() == Operation.Kind.DELETE;
        if (!replaces || !(operation.condition() instanceof Condition.None)) {
            boolean needsBytes =
                    operation.kind() == Operation.Kind.GET || operation.condition() instanceof Condition.ValueIs;
            return needsBytes ? keys.find(key) : keys.findAny(key);
        }
        return initialLevel ? InitialMeanings.wouldReplace(keys, key) : strings.wouldReplace(key);
    }

    private boolean holds(Condition condition, boolean present) {
        if (condition instanceof Condition.VersionIn in) {
            return present && in.versions().contains(entry.version());
        }
        if (condition instanceof Condition.VersionNotIn notIn) {
            return !present || !notIn.versions().contains(entry.version());
        }
        if (condition instanceof Condition.ValueIs is) {
            return strings.meets(SetCondition.IF_EQUAL, present, Slice.of(is.value()));
        }
        return condition instanceof Condition.None || (present == (condition instanceof Condition.Present));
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

    private Outcome put(Slice key, Operation operation, boolean present) {
        long expiresAt = expiryOf(operation);
        Slice value = Slice.of(operation.value());
        Slice type = operation.mediaType().isEmpty() ? null : Slice.of(operation.mediaType());
        long version = initialLevel
                ? InitialMeanings.put(keys, key, value, expiresAt, type)
                : strings.put(key, value, expiresAt, type);
        return written(present, version, expiresAt, operation.mediaType());
    }

    private Outcome expire(Slice key, Operation operation) {
        long expiresAt = expiryOf(operation);
        long version;
        if (expiresAt != Keys.NEVER) {
            version = keys.expireFound(key, expiresAt);
        } else {
            version = initialLevel ? InitialMeanings.persistFound(keys, key) : keys.persistFound(key);
        }
        return written(true, version, expiresAt, mediaType());
    }

    private static Outcome written(boolean existed, long version, long expiresAtMillis, String mediaType) {
        if (version == Keys.DELETED) {
            return existed ? Outcome.DELETED : Outcome.ABSENT;
        }
        return new Outcome(existed, version, null, expiresAtMillis, mediaType);
    }

    private long expiryOf(Operation operation) {
        long nowMillis = keys.reader().now();
        long ttl = operation.ttlMillis();
        return ttl == 0 ? operation.expiresAtMillis() : nowMillis + Math.min(ttl, Long.MAX_VALUE - nowMillis);
    }
}
