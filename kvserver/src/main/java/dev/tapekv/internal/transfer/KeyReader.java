package dev.tapekv.internal.transfer;

import static dev.tapekv.internal.transfer.RedisCalls.list;
import static dev.tapekv.internal.transfer.RedisCalls.number;
import static dev.tapekv.internal.transfer.RedisCalls.text;

import dev.tapekv.WrongTypeException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.remote.Commands;
import dev.tapekv.internal.remote.ErrorReply;
import dev.tapekv.internal.store.format.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of a TapeKV, Redis or Valkey. Small ones are asked for many at a time, and large ones a page at a time.
 * A key that is written meanwhile may show as it was, as it became, or as a mixture.
 */
public final class KeyReader {
    public static final int BATCH_KEYS = 256;

    /** So little that sending never waits for a server whose replies are not being read. */
    private static final int MAX_PIPELINED_KEY_BYTES = 16 << 10;

    private static final int MAX_SMALL_STRING_BYTES = 64 << 10;
    private static final Pattern DATABASE = Pattern.compile("(?m)^db(\\d+):keys=(\\d+)");

    private final RedisCalls server;
    private final PieceSink sink;
    private final PieceSink.Skips skips;
    private final boolean tellsExpiryTime;
    private int database;

    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    private record Found(byte[] key, ValueType type, long expiresAtMillis) {}

    public KeyReader(Commands commands, PieceSink sink, PieceSink.Skips skips) throws IOException {
        server = new RedisCalls(commands);
        this.sink = sink;
        this.skips = skips;
        server.send("PEXPIRETIME", "");
        tellsExpiryTime = commands.receive() instanceof Long; // Since Redis 7.
    }

    public String info(String section) throws IOException {
        return text(server.call("INFO", section));
    }

    /** How many keys there are, in each database that has any. */
    public Map<Integer, Long> databases() throws IOException {
        Map<Integer, Long> sizes = new TreeMap<>();
        DATABASE.matcher(info("keyspace"))
                .results()
                .forEach(line -> sizes.put(Integer.valueOf(line.group(1)), Long.valueOf(line.group(2))));
        return sizes;
    }

    /** Reads the keys of a database that start with the prefix, in no order, and a few of them perhaps twice. */
    public void readDatabase(int number, byte[] prefix) throws IOException {
        if (number != database) {
            server.call("SELECT", number);
            database = number;
        }
        ByteArrayOutputStream pattern = new ByteArrayOutputStream();
        for (byte literal : prefix) {
            pattern.write('\\');
            pattern.write(literal);
        }
        pattern.write('*');
        String cursor = "0";
        do {
            List<?> page = list(server.call("SCAN", cursor, "MATCH", pattern.toByteArray(), "COUNT", BATCH_KEYS));
            cursor = text(page.get(0));
            read(list(page.get(1)).stream().map(RedisCalls::bytes).toList());
        } while (!cursor.equals("0"));
    }

    /** Reads these keys in order, from the database that was read last, or else from 0. */
    public void read(List<byte[]> keys) throws IOException {
        for (int from = 0, to = 0; from < keys.size(); from = to) {
            for (int bytes = 0; to < keys.size() && to - from < BATCH_KEYS && bytes < MAX_PIPELINED_KEY_BYTES; to++) {
                bytes += keys.get(to).length;
            }
            readFound(find(keys.subList(from, to)));
        }
    }

    private List<Found> find(List<byte[]> keys) throws IOException {
        for (byte[] key : keys) {
            server.send("TYPE", key);
            server.send(tellsExpiryTime ? "PEXPIRETIME" : "PTTL", key);
        }
        List<Found> found = new ArrayList<>();
        for (byte[] key : keys) {
            Object typeName = server.commands().receive();
            Object expiry = server.commands().receive();
            if (isRefusal(key, typeName)
                    || isRefusal(key, expiry)
                    || text(typeName).equals("none")
                    || number(expiry) == -2) {
                continue;
            }
            ValueType type = ValueType.named(text(typeName));
            if (type == null) {
                skips.skipped(database, key, "TapeKV has no type " + text(typeName));
            } else if (key.length > Limits.MAX_KEY_BYTES) {
                skips.skipped(database, key, "the key is longer than 64 KiB");
            } else {
                long from = tellsExpiryTime ? 0 : System.currentTimeMillis();
                found.add(new Found(key, type, number(expiry) < 0 ? 0 : from + number(expiry)));
            }
        }
        return found;
    }

    private void readFound(List<Found> keys) throws IOException {
        for (Found each : keys) {
            server.send(sizeCommand(each.type), each.key);
        }
        List<@Nullable Object> sizes = new ArrayList<>();
        while (sizes.size() < keys.size()) {
            sizes.add(server.commands().receive());
        }
        List<Found> small = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Found each = keys.get(i);
            if (isRefusal(each.key, sizes.get(i))) {
                continue;
            }
            long size = number(sizes.get(i));
            if (each.type == ValueType.STRING && size > Limits.MAX_VALUE_BYTES) {
                skips.skipped(database, each.key, "the value is longer than 64 MiB");
            } else if (each.type == ValueType.STRING
                    || (each.type != ValueType.STREAM && size <= PagedReader.PAGE_ROWS)) {
                small.add(each);
                if (size > MAX_SMALL_STRING_BYTES) {
                    readWhole(small);
                }
            } else {
                readWhole(small);
                readInPages(each);
            }
        }
        readWhole(small);
    }

    private static String sizeCommand(ValueType type) {
        return switch (type) {
            case STRING -> "STRLEN";
            case HASH -> "HLEN";
            case LIST -> "LLEN";
            case SET -> "SCARD";
            case SORTED_SET -> "ZCARD";
            case STREAM -> "XLEN";
        };
    }

    /** Empties the list. */
    private void readWhole(List<Found> keys) throws IOException {
        for (Found each : keys) {
            switch (each.type) {
                case HASH -> server.send("HGETALL", each.key);
                case LIST -> server.send("LRANGE", each.key, 0, -1);
                case SET -> server.send("SMEMBERS", each.key);
                case SORTED_SET -> server.send("ZRANGE", each.key, 0, -1, "WITHSCORES");
                default -> server.send("GET", each.key);
            }
        }
        for (Found each : keys) {
            Object reply = server.commands().receive();
            if (reply instanceof byte[] value) {
                sink.accept(Piece.ofString(database, each.key, value, each.expiresAtMillis, ""));
            } else if (reply != null && !isRefusal(each.key, reply)) {
                pagedReader(each).take(list(reply));
            }
        }
        keys.clear();
    }

    private void readInPages(Found found) throws IOException {
        try {
            pagedReader(found).read();
        } catch (WrongTypeException replaced) {
            skips.skipped(database, found.key, "it changed its type while it was read");
        }
    }

    private PagedReader pagedReader(Found found) {
        return new PagedReader(server, sink, database, found.key, found.type, found.expiresAtMillis);
    }

    /** Reports an error that concerns this key alone, and throws any other. */
    private boolean isRefusal(byte[] key, @Nullable Object reply) {
        if (reply instanceof ErrorReply error && error.line().matches("(?s)(WRONGTYPE|DAMAGED|LIMIT|NOPERM) .*")) {
            skips.skipped(database, key, error.line());
            return true;
        }
        RedisCalls.checked(reply);
        return false;
    }
}
