package dev.tapekv.internal.watch;

import dev.tapekv.Change.Kind;
import dev.tapekv.KeyRange;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.range.RangeEncoding;
import dev.tapekv.internal.watch.WatchQuery.Values;
import java.util.ArrayList;
import java.util.List;

/**
 * The argument and the replies of {@code TAPE.WATCH}, in {@link ByteWriter}'s numbers and bytes:
 *
 * <pre>
 * query:  range, values, start, version if it is AFTER
 * page:   version + 1, caught up, count, changes
 * change: kind, flags, version, key, and as flagged: value, type, expiry, media type
 * </pre>
 */
public final class WatchEncoding {
    private static final List<Kind> KINDS = List.of(Kind.PUT, Kind.DELETE, Kind.EXPIRE, Kind.EVICT, Kind.CLEAR);

    private static final List<Values> VALUES = List.of(Values.values());

    // A query's start.
    private static final int NOW = 0;
    private static final int AFTER = 1;
    private static final int CONTENTS = 2;

    // A change's flags.
    private static final int HAS_VALUE = 1;
    private static final int IS_COLLECTION = 2;
    private static final int EXPIRES = 4;
    private static final int HAS_MEDIA_TYPE = 8;
    private static final int ENDS_TRANSACTION = 16;

    private WatchEncoding() {}

    public static byte[] encode(WatchQuery query) {
        WatchStart start = query.start();
        ByteWriter out = RangeEncoding.writeRange(new ByteWriter(), query.range())
                .number(VALUES.indexOf(query.values()))
                .number(start.version().isPresent() ? AFTER : start.includesContents() ? CONTENTS : NOW);
        start.version().ifPresent(out::number);
        return out.toBytes();
    }

    public static WatchQuery readQuery(ByteReader in) {
        KeyRange range = RangeEncoding.readRange(in);
        Values values = VALUES.get((int) in.numberUpTo(VALUES.size() - 1, "the values of a watch"));
        WatchStart start = switch ((int) in.numberUpTo(CONTENTS, "the start of a watch")) {
            case AFTER -> WatchStart.after(in.numberUpTo(Long.MAX_VALUE, "a version"));
            case CONTENTS -> WatchStart.contents();
            default -> WatchStart.now();
        };
        in.expectEnd();
        return new WatchQuery(range, start, values);
    }

    public static byte[] encode(ChangePage page) {
        ByteWriter out = new ByteWriter().number(page.version() + 1).number(page.caughtUp() ? 1 : 0);
        out.number(page.changes().size());
        for (RawChange change : page.changes()) {
            writeChange(out, change);
        }
        return out.toBytes();
    }

    public static ChangePage readPage(ByteReader in) {
        long version = in.number() - 1;
        boolean caughtUp = in.number() != 0;
        int count = in.count();
        List<RawChange> changes = new ArrayList<>(count);
        while (changes.size() < count) {
            changes.add(readChange(in));
        }
        return new ChangePage(changes, version, caughtUp);
    }

    private static void writeChange(ByteWriter out, RawChange change) {
        byte[] value = change.value();
        int flags = (value != null ? HAS_VALUE : 0)
                | (change.kind() == Kind.PUT && !change.type().equals(RawChange.STRING) ? IS_COLLECTION : 0)
                | (change.expiresAtMillis() != 0 ? EXPIRES : 0)
                | (change.mediaType().isEmpty() ? 0 : HAS_MEDIA_TYPE)
                | (change.endsTransaction() ? ENDS_TRANSACTION : 0);
        out.number(KINDS.indexOf(change.kind()))
                .number(flags)
                .number(change.version())
                .bytes(change.key());
        if (value != null) {
            out.bytes(value);
        }
        if ((flags & IS_COLLECTION) != 0) {
            out.text(change.type());
        }
        if ((flags & EXPIRES) != 0) {
            out.number(change.expiresAtMillis());
        }
        if ((flags & HAS_MEDIA_TYPE) != 0) {
            out.text(change.mediaType());
        }
    }

    private static RawChange readChange(ByteReader in) {
        Kind kind = KINDS.get((int) in.numberUpTo(KINDS.size() - 1, "the kind of a change"));
        long flags = in.number();
        long version = in.number();
        return new RawChange(
                kind,
                0,
                in.bytes(),
                (flags & HAS_VALUE) != 0 ? in.bytes() : null,
                (flags & IS_COLLECTION) != 0 ? in.text() : kind == Kind.PUT ? RawChange.STRING : "",
                version,
                (flags & EXPIRES) != 0 ? in.number() : 0,
                (flags & HAS_MEDIA_TYPE) != 0 ? in.text() : "",
                (flags & ENDS_TRANSACTION) != 0);
    }
}
