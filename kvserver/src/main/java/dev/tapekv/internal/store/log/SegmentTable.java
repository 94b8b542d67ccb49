package dev.tapekv.internal.store.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The segments of a log as its manifest lists them, in the order of replay. The last is a written one, and those that
 * were written since follow it by their headers. Little-endian:
 *
 * <pre>
 * [historyVersion:8][nextSurvivorStart:8][rows:4]
 * each row:  [start:8][place:4][filteredAt:4][clearedSpaces:4][groupEnd:4][excluded positions:8 each]
 * </pre>
 *
 * Places are in granules. The group's end is -2 for none, -1 for a rollback, or the count of a commit's positions.
 *
 * @param historyVersion see {@link Log#historyVersion}
 * @param nextSurvivorStart no survivor has ever been listed from here on
 */
public record SegmentTable(long historyVersion, long nextSurvivorStart, List<Row> rows) {
    static final int HEADER_BYTES = 20;
    static final int ROW_BYTES = 24;

    private static final int NO_END = -2;
    private static final int ROLLBACK = -1;

    /** What a replay could not work out about a segment. {@link Segment} explains the fields. */
    public record Row(
            long start,
            long place,
            long filteredAt,
            int clearedSpaces,
            @Nullable GroupEnd groupEnd) {
        /** Of a written segment that cleaning has not affected. */
        public static Row written(long start) {
            return new Row(start, start, start, 0, null);
        }

        private List<Long> excluded() {
            return groupEnd == null ? List.of() : groupEnd.excluded();
        }
    }

    /** A log that is one chain of written segments, as all are in format 1. */
    public static SegmentTable chainFrom(long head, long historyVersion) {
        return new SegmentTable(historyVersion, Segment.FIRST_SURVIVOR_START, List.of(Row.written(head)));
    }

    public Row last() {
        return rows.get(rows.size() - 1);
    }

    int bytes() {
        return HEADER_BYTES
                + rows.stream()
                        .mapToInt(row -> ROW_BYTES + row.excluded().size() * Long.BYTES)
                        .sum();
    }

    void encode(ByteBuffer target) {
        target.putLong(historyVersion).putLong(nextSurvivorStart).putInt(rows.size());
        for (Row row : rows) {
            GroupEnd end = row.groupEnd;
            target.putLong(row.start).putInt(granules(row.place)).putInt(granules(row.filteredAt));
            target.putInt(row.clearedSpaces);
            target.putInt(
                    end == null ? NO_END : end.committed() ? end.excluded().size() : ROLLBACK);
            row.excluded().forEach(target::putLong);
        }
    }

    /** Null unless the bytes are exactly one table that makes sense. */
    static @Nullable SegmentTable decode(ByteBuffer source) {
        if (source.remaining() < HEADER_BYTES) {
            return null;
        }
        long historyVersion = source.getLong();
        long nextSurvivorStart = source.getLong();
        int count = source.getInt();
        List<Row> rows = new ArrayList<>();
        while (source.remaining() >= ROW_BYTES) {
            long start = source.getLong();
            long place = position(source.getInt());
            long filteredAt = position(source.getInt());
            int clearedSpaces = source.getInt();
            int code = source.getInt();
            if (code < NO_END || code > source.remaining() / Long.BYTES || (code > 0 && code % 2 != 0)) {
                return null;
            }
            List<Long> excluded = new ArrayList<>();
            while (excluded.size() < code) {
                excluded.add(source.getLong());
            }
            GroupEnd end = code == NO_END ? null : new GroupEnd(code != ROLLBACK, List.copyOf(excluded));
            rows.add(new Row(start, place, filteredAt, clearedSpaces, end));
        }
        SegmentTable table = new SegmentTable(historyVersion, nextSurvivorStart, List.copyOf(rows));
        return rows.size() == count && !source.hasRemaining() && table.isSane() ? table : null;
    }

    boolean isSane() {
        Row before = null;
        for (Row row : rows) {
            boolean inOrder = before == null
                    || row.place > before.place
                    || (row.place == before.place && row.start > before.start);
            boolean placed = Segment.isSurvivorAt(row.start) ? row.start < nextSurvivorStart : row.place == row.start;
            if (!inOrder || !placed || !Segment.canStartAt(row.start)) {
                return false;
            }
            before = row;
        }
        return before != null
                && !Segment.isSurvivorAt(before.start)
                && before.groupEnd == null
                && Segment.isSurvivorAt(nextSurvivorStart)
                && Segment.canStartAt(nextSurvivorStart);
    }

    private static int granules(long position) {
        return (int) (position >>> Segment.GRANULE_SHIFT);
    }

    private static long position(int granules) {
        return Integer.toUnsignedLong(granules) << Segment.GRANULE_SHIFT;
    }
}
