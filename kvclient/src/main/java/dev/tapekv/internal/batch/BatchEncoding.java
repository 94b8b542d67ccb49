package dev.tapekv.internal.batch;

import java.util.ArrayList;
import java.util.List;

/**
 * Operations and outcomes as bytes, for the wire and for a replicated log. Numbers are varints; bytes and text are
 * preceded by their length; a field in brackets is there only if its flag is set.
 *
 * <pre>
 * operations: count, then for each: kind, flags, key, [value], [ttl], [expiry], [media type], [condition]
 * condition:  1 absent | 2 present | 3 count versions (in) | 4 count versions (not in) | 5 value
 * result:     failed index + 1, count, outcomes
 * outcome:    flags, version, [value], [expiry], [media type]
 * page:       cursor, damaged, count, then for each: key, outcome
 * </pre>
 *
 * Reading bad input throws {@link IllegalArgumentException}.
 */
public final class BatchEncoding {
    /** An operation takes 3 bytes here and some 100 on the heap, so its count needs a limit of its own. */
    public static final int MAX_OPERATIONS = 1 << 20;

    /** A kind is stored as its place in this list: only ever append. */
    private static final List<Operation.Kind> KINDS = List.of(
            Operation.Kind.GET, Operation.Kind.HEAD, Operation.Kind.PUT, Operation.Kind.DELETE, Operation.Kind.EXPIRE);

    private static final int HAS_VALUE = 1;
    private static final int HAS_EXPIRY = 2;
    private static final int HAS_MEDIA_TYPE = 4;
    private static final int HAS_TTL = 8;
    private static final int HAS_CONDITION = 16;
    private static final int OPERATION_FLAGS = 31;
    private static final int EXISTED = 8;
    private static final int OUTCOME_FLAGS = 15;

    private static final int ABSENT = 1;
    private static final int PRESENT = 2;
    private static final int VERSION_IN = 3;
    private static final int VERSION_NOT_IN = 4;
    private static final int VALUE_IS = 5;

    private static final byte[] NO_VALUE = {};

    private BatchEncoding() {}

    public static ByteWriter writeOperations(ByteWriter out, List<Operation> operations) {
        out.number(operations.size());
        operations.forEach(operation -> writeOperation(out, operation));
        return out;
    }

    public static List<Operation> readOperations(ByteReader in) {
        List<Operation> operations = new ArrayList<>();
        for (long left = in.numberUpTo(MAX_OPERATIONS, "the number of operations"); left > 0; left--) {
            operations.add(readOperation(in));
        }
        return operations;
    }

    public static ByteWriter writeResult(ByteWriter out, BatchOutcome result) {
        out.number(result.failedIndex() + 1L).number(result.outcomes().size());
        result.outcomes().forEach(outcome -> writeOutcome(out, outcome));
        return out;
    }

    public static BatchOutcome readResult(ByteReader in) {
        int failedIndex = (int) in.numberUpTo(MAX_OPERATIONS, "the failed index") - 1;
        List<Outcome> outcomes = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            outcomes.add(readOutcome(in));
        }
        return new BatchOutcome(outcomes, failedIndex);
    }

    public static ByteWriter writePage(ByteWriter out, ScanPage page) {
        out.number(page.cursor())
                .number(page.damagedSkipped())
                .number(page.keys().size());
        for (int i = 0; i < page.keys().size(); i++) {
            writeOutcome(out.bytes(page.keys().get(i)), page.outcomes().get(i));
        }
        return out;
    }

    public static ScanPage readPage(ByteReader in) {
        long cursor = in.number();
        long damagedSkipped = in.number();
        List<byte[]> keys = new ArrayList<>();
        List<Outcome> outcomes = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            keys.add(in.bytes());
            outcomes.add(readOutcome(in));
        }
        return new ScanPage(cursor, keys, outcomes, damagedSkipped);
    }

    private static void writeOperation(ByteWriter out, Operation operation) {
        int flags = flag(HAS_VALUE, operation.value().length > 0)
                | flag(HAS_TTL, operation.ttlMillis() != 0)
                | flag(HAS_EXPIRY, operation.expiresAtMillis() != 0)
                | flag(HAS_MEDIA_TYPE, !operation.mediaType().isEmpty())
                | flag(HAS_CONDITION, !(operation.condition() instanceof Condition.None));
        out.number(KINDS.indexOf(operation.kind())).number(flags).bytes(operation.key());
        if (has(flags, HAS_VALUE)) {
            out.bytes(operation.value());
        }
        if (has(flags, HAS_TTL)) {
            out.number(operation.ttlMillis());
        }
        writeMetadata(out, flags, operation.expiresAtMillis(), operation.mediaType());
        writeCondition(out, operation.condition());
    }

    private static Operation readOperation(ByteReader in) {
        Operation.Kind kind = KINDS.get((int) in.numberUpTo(KINDS.size() - 1, "the kind of an operation"));
        int flags = (int) in.numberUpTo(OPERATION_FLAGS, "the flags of an operation");
        return new Operation(
                kind,
                in.bytes(),
                has(flags, HAS_VALUE) ? in.bytes() : NO_VALUE,
                has(flags, HAS_TTL) ? in.numberUpTo(Long.MAX_VALUE, "a lifetime") : 0,
                has(flags, HAS_EXPIRY) ? in.number() : 0,
                has(flags, HAS_MEDIA_TYPE) ? in.text() : "",
                has(flags, HAS_CONDITION) ? readCondition(in) : Condition.NONE);
    }

    private static void writeCondition(ByteWriter out, Condition condition) {
        if (condition instanceof Condition.Absent) {
            out.number(ABSENT);
        } else if (condition instanceof Condition.Present) {
            out.number(PRESENT);
        } else if (condition instanceof Condition.VersionIn in) {
            writeVersions(out.number(VERSION_IN), in.versions());
        } else if (condition instanceof Condition.VersionNotIn notIn) {
            writeVersions(out.number(VERSION_NOT_IN), notIn.versions());
        } else if (condition instanceof Condition.ValueIs is) {
            out.number(VALUE_IS).bytes(is.value());
        } else if (!(condition instanceof Condition.None)) {
            throw new IllegalArgumentException("no encoding for " + condition);
        }
    }

    private static Condition readCondition(ByteReader in) {
        return switch ((int) in.numberUpTo(VALUE_IS, "the kind of a condition")) {
            case ABSENT -> Condition.ABSENT;
            case PRESENT -> Condition.PRESENT;
            case VERSION_IN -> new Condition.VersionIn(readVersions(in));
            case VERSION_NOT_IN -> new Condition.VersionNotIn(readVersions(in));
            case VALUE_IS -> new Condition.ValueIs(in.bytes());
            default -> throw ByteReader.malformed("the kind of a condition is 0");
        };
    }

    private static void writeVersions(ByteWriter out, List<Long> versions) {
        out.number(versions.size());
        versions.forEach(out::number);
    }

    private static List<Long> readVersions(ByteReader in) {
        List<Long> versions = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            versions.add(in.number());
        }
        return versions;
    }

    public static void writeOutcome(ByteWriter out, Outcome outcome) {
        byte[] value = outcome.value();
        int flags = flag(EXISTED, outcome.existed())
                | flag(HAS_VALUE, value != null)
                | flag(HAS_EXPIRY, outcome.expiresAtMillis() != 0)
                | flag(HAS_MEDIA_TYPE, !outcome.mediaType().isEmpty());
        out.number(flags).number(outcome.version());
        if (value != null) {
            out.bytes(value);
        }
        writeMetadata(out, flags, outcome.expiresAtMillis(), outcome.mediaType());
    }

    public static Outcome readOutcome(ByteReader in) {
        int flags = (int) in.numberUpTo(OUTCOME_FLAGS, "the flags of an outcome");
        return new Outcome(
                has(flags, EXISTED),
                in.number(),
                has(flags, HAS_VALUE) ? in.bytes() : null,
                has(flags, HAS_EXPIRY) ? in.number() : 0,
                has(flags, HAS_MEDIA_TYPE) ? in.text() : "");
    }

    private static void writeMetadata(ByteWriter out, int flags, long expiresAtMillis, String mediaType) {
        if (has(flags, HAS_EXPIRY)) {
            out.number(expiresAtMillis);
        }
        if (has(flags, HAS_MEDIA_TYPE)) {
            out.text(mediaType);
        }
    }

    private static int flag(int flag, boolean set) {
        return set ? flag : 0;
    }

    private static boolean has(int flags, int flag) {
        return (flags & flag) != 0;
    }
}
