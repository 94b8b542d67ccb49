package dev.tapekv.internal.bytes;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Operation.Kind;
import dev.tapekv.internal.batch.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The API's calls as operations, with their arguments checked, and their answers as taken from outcomes. */
public final class Operations {
    /** Longer lifetimes are cut to this, some 100 million years, so that adding the time cannot overflow. */
    private static final Duration LONGEST_TTL = Duration.ofMillis(Long.MAX_VALUE / 4);

    private Operations() {}

    public static byte[] checkedKey(byte[] key) {
        Limits.checkKey(Objects.requireNonNull(key, "key").length);
        return key;
    }

    public static byte[] checkedValue(byte[] value) {
        Limits.checkValue(Objects.requireNonNull(value, "value").length);
        return value;
    }

    public static void checkCount(int operations) {
        if (operations > BatchEncoding.MAX_OPERATIONS) {
            throw new LimitExceededException(
                    "batch of " + operations + " steps is past the limit of " + BatchEncoding.MAX_OPERATIONS);
        }
    }

    public static boolean anyWrites(List<Operation> operations) {
        for (Operation operation : operations) {
            if (operation.kind().writes()) {
                return true;
            }
        }
        return false;
    }

    public static Operation get(byte[] key) {
        return Operation.of(Kind.GET, checkedKey(key));
    }

    public static List<Operation> getAll(List<byte[]> keys) {
        checkCount(keys.size());
        return keys.stream().map(Operations::get).toList();
    }

    public static Operation head(byte[] key) {
        return Operation.of(Kind.HEAD, checkedKey(key));
    }

    public static Operation put(byte[] key, byte[] value) {
        return Operation.put(checkedKey(key), checkedValue(value));
    }

    public static Operation put(byte[] key, byte[] value, Duration ttl) {
        return put(key, value).withTtl(millis(ttl));
    }

    public static Operation delete(byte[] key) {
        return Operation.of(Kind.DELETE, checkedKey(key));
    }

    public static Operation expire(byte[] key, Duration ttl) {
        return persist(key).withTtl(millis(ttl));
    }

    public static Operation persist(byte[] key) {
        return Operation.of(Kind.EXPIRE, checkedKey(key));
    }

    public static Operation compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        return (update == null ? delete(key) : put(key, update))
                .onlyIf(expected == null ? Condition.ABSENT : new Condition.ValueIs(checkedValue(expected)));
    }

    public static Condition atVersion(long version) {
        return new Condition.VersionIn(List.of(version));
    }

    /** Holds for as long as the key is as it was found. */
    public static Condition unchanged(Outcome found) {
        return found.existed() ? atVersion(found.version()) : Condition.ABSENT;
    }

    public static Outcome first(BatchOutcome result) {
        return result.outcomes().get(0);
    }

    public static boolean existed(BatchOutcome result) {
        return first(result).existed();
    }

    public static long countExisted(BatchOutcome result) {
        return result.outcomes().stream().filter(Outcome::existed).count();
    }

    public static List<byte @Nullable []> values(BatchOutcome result) {
        return result.outcomes().stream().map(Outcome::value).toList();
    }

    /** Rounds up, because 0 would mean for ever. */
    private static long millis(Duration ttl) {
        if (ttl.isNegative() || ttl.isZero()) {
            throw new IllegalArgumentException("a time to live must be positive, not " + ttl);
        }
        return (ttl.compareTo(LONGEST_TTL) < 0 ? ttl : LONGEST_TTL)
                .plusNanos(999_999)
                .toMillis();
    }
}
