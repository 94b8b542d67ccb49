package dev.tapekv.internal.transfer;

import static dev.tapekv.internal.transfer.RedisCalls.bytes;
import static dev.tapekv.internal.transfer.RedisCalls.fields;
import static dev.tapekv.internal.transfer.RedisCalls.list;
import static dev.tapekv.internal.transfer.RedisCalls.number;
import static dev.tapekv.internal.transfer.RedisCalls.text;

import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.json.Piece.Section;
import dev.tapekv.internal.remote.ErrorReply;
import dev.tapekv.internal.store.format.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one collection as pieces. It holds one back, since the last carries the expiry. */
final class PagedReader {
    static final int PAGE_ROWS = 256;

    private static final String LAST_ID = "18446744073709551615-18446744073709551615";

    private final RedisCalls server;
    private final PieceSink sink;
    private final int database;
    private final byte[] key;
    private final ValueType type;
    private final long expiresAtMillis;

    private Section heldSection = Section.ITEMS;
    private List<List<byte[]>> held = List.of();
    private boolean continued;

    PagedReader(RedisCalls server, PieceSink sink, int database, byte[] key, ValueType type, long expiresAtMillis) {
        this.server = server;
        this.sink = sink;
        this.database = database;
        this.key = key;
        this.type = type;
        this.expiresAtMillis = expiresAtMillis;
    }

    /** For a reply that has all of the collection. */
    void take(List<?> flat) throws IOException {
        addItems(flat);
        release(expiresAtMillis);
    }

    void read() throws IOException {
        switch (type) {
            case HASH -> scan("HSCAN");
            case SET -> scan("SSCAN");
            case SORTED_SET -> scan("ZSCAN");
            case LIST -> readList();
            default -> readStream();
        }
        release(expiresAtMillis);
    }

    private void scan(String command) throws IOException {
        String cursor = "0";
        do {
            List<?> page = list(server.call(command, key, cursor, "COUNT", PAGE_ROWS));
            cursor = text(page.get(0));
            addItems(list(page.get(1)));
        } while (!cursor.equals("0"));
    }

    private void readList() throws IOException {
        for (long start = 0, count = PAGE_ROWS; count == PAGE_ROWS; start += PAGE_ROWS) {
            List<?> page = list(server.call("LRANGE", key, start, start + PAGE_ROWS - 1));
            count = page.size();
            addItems(page);
        }
    }

    private void addItems(List<?> flat) throws IOException {
        int width = type == ValueType.HASH || type == ValueType.SORTED_SET ? 2 : 1;
        List<List<byte[]>> rows = new ArrayList<>();
        for (int i = 0; i < flat.size(); i += width) {
            rows.add(flat.subList(i, i + width).stream().map(RedisCalls::bytes).toList());
        }
        add(Section.ITEMS, rows);
    }

    /** The groups are read before the entries and the ids, so that none has read past the end of the copy. */
    private void readStream() throws IOException {
        server.send("XINFO", "GROUPS", key);
        Object groups = server.commands().receive();
        server.send("XINFO", "STREAM", key);
        Object info = server.commands().receive();
        if (isGone(groups) || isGone(info)) {
            return;
        }
        Map<String, @Nullable Object> stream = fields(info);
        Object lastId = bytes(stream.get("last-generated-id"));
        long count = 0;
        for (String start = "-"; start != null; ) {
            List<List<byte[]>> rows = new ArrayList<>();
            for (Object entry : list(server.call("XRANGE", key, start, lastId, "COUNT", PAGE_ROWS))) {
                List<byte[]> row = new ArrayList<>(row(list(entry).get(0)));
                list(list(entry).get(1)).forEach(cell -> row.add(bytes(cell)));
                rows.add(row);
            }
            start = after(rows, 0);
            count += rows.size();
            add(Section.ITEMS, rows);
        }
        Object added = Objects.requireNonNullElse(stream.get("entries-added"), count);
        add(
                Section.IDS,
                List.of(row(lastId, added, Objects.requireNonNullElse(stream.get("max-deleted-entry-id"), "0-0"))));
        for (Object group : list(groups)) {
            readGroup(fields(group));
        }
    }

    private static boolean isGone(@Nullable Object reply) {
        return reply instanceof ErrorReply error && error.line().equals("ERR no such key");
    }

    private void readGroup(Map<String, @Nullable Object> group) throws IOException {
        byte[] name = bytes(group.get("name"));
        add(
                Section.GROUPS,
                List.of(row(
                        name,
                        group.get("last-delivered-id"),
                        Objects.requireNonNullElse(group.get("entries-read"), -1))));
        add(
                Section.CONSUMERS,
                list(server.call("XINFO", "CONSUMERS", key, name)).stream()
                        .map(consumer -> row(name, fields(consumer).get("name")))
                        .toList());
        for (String start = "-"; start != null; ) {
            List<?> page = list(server.call("XPENDING", key, name, start, "+", PAGE_ROWS));
            long nowMillis = System.currentTimeMillis();
            List<List<byte[]>> rows = page.stream()
                    .map(RedisCalls::list)
                    .map(pending -> row(
                            name,
                            pending.get(1),
                            pending.get(0),
                            Math.max(0, nowMillis - number(pending.get(2))),
                            pending.get(3)))
                    .toList();
            start = after(rows, 2);
            add(Section.PENDING, rows);
        }
    }

    /** Where the next page of ids starts, or null if there is none. */
    private static @Nullable String after(List<List<byte[]>> rows, int idColumn) {
        String last = rows.size() < PAGE_ROWS
                ? LAST_ID
                : text(rows.get(rows.size() - 1).get(idColumn));
        return last.equals(LAST_ID) ? null : "(" + last;
    }

    private static List<byte[]> row(@Nullable Object... cells) {
        return Arrays.stream(cells).map(RedisCalls::bytes).toList();
    }

    private void add(Section section, List<List<byte[]>> rows) throws IOException {
        if (!rows.isEmpty()) {
            release(0);
            heldSection = section;
            held = rows;
        }
    }

    private void release(long expiry) throws IOException {
        if (!held.isEmpty()) {
            sink.accept(new Piece(database, key, type, heldSection, held, continued, expiry, ""));
            continued = true;
        }
    }
}
