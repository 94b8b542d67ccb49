package dev.tapekv.internal.remote;

import static dev.tapekv.internal.remote.Effect.READS;
import static dev.tapekv.internal.remote.Effect.WRITES;
import static dev.tapekv.internal.remote.RespStore.ascii;
import static dev.tapekv.internal.remote.RespStore.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Calls procedures. Replies come in order, so only atomic ones share the store's connection. Each call of another kind
 * borrows a connection of its own, lest it hold up the store's other callers.
 */
final class RemoteProcedures implements AutoCloseable {
    private static final int MAX_SIDE_CONNECTIONS = 256;
    private static final byte[] FCALL = ascii("FCALL");
    private static final byte[] KIND = ascii("TAPE.KIND");
    private static final byte[] MATCH = ascii("TAPE.MATCH");
    private static final byte[] MATCH_FROM = ascii("TAPE.MATCHFROM");
    private static final byte[] NO_KEYS = ascii("0");

    private final ServerConnection shared;
    /** Bounded by the procedures that are installed, since asking for any other fails. */
    private final Map<String, String> kindByName = new ConcurrentHashMap<>();

    private final List<ServerConnection> opened = new ArrayList<>();
    private final Deque<ServerConnection> idle = new ArrayDeque<>();
    private boolean closed;

    RemoteProcedures(ServerConnection shared) {
        this.shared = shared;
    }

    byte @Nullable [] call(String name, List<byte[]> arguments) {
        byte[][] command = command(FCALL, name, NO_KEYS, arguments);
        return RespStore.toValue(
                isAtomic(name) ? shared.call(WRITES, command) : aside(side -> side.call(WRITES, command)));
    }

    CompletableFuture<byte @Nullable []> callAsync(String name, List<byte[]> arguments) {
        byte[][] command = command(FCALL, name, NO_KEYS, arguments);
        try {
            ServerConnection connection = isAtomic(name) ? shared : borrow();
            CompletableFuture<byte @Nullable []> result =
                    connection.<byte @Nullable []>callAsync(WRITES, RespStore::toValue, command);
            return connection == shared
                    ? result
                    : result.whenComplete((value, failure) -> giveBack(connection))
                            .copy();
        } catch (TapeKvException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    Matches match(String name, ScanCursor cursor, List<byte[]> arguments) {
        byte[] fromKey = cursor.fromKey();
        if (fromKey == null) {
            return match(command(MATCH, name, ascii(Long.toString(cursor.unordered())), arguments));
        }
        try {
            return match(command(MATCH_FROM, name, fromKey, arguments));
        } catch (TapeKvException e) {
            if (!RespStore.isUnknownCommand(e)) {
                throw e;
            }
            if (fromKey.length > 0) {
                throw new OrderUnsupportedException(e); // Starting again would repeat matches.
            }
            return match(name, ScanCursor.unorderedAt(0), arguments);
        }
    }

    private Matches match(byte[][] command) {
        List<?> reply = expect(List.class, aside(side -> side.call(READS, command)));
        List<?> values = expect(List.class, reply.get(1));
        return new Matches(
                toCursor(reply.get(0)),
                values.stream().map(value -> expect(byte[].class, value)).toList());
    }

    private static @Nullable ScanCursor toCursor(@Nullable Object reply) {
        if (reply instanceof Long cursor) {
            return cursor == 0 ? null : ScanCursor.unorderedAt(cursor);
        }
        return reply == null ? null : ScanCursor.at(expect(byte[].class, reply));
    }

    private boolean isAtomic(String name) {
        String kind = kindByName.get(name);
        if (kind == null) {
            kind = expect(String.class, shared.call(READS, KIND, name.getBytes(UTF_8)));
            kindByName.put(name, kind);
        }
        if (kind.equals("scanning")) {
            throw Matches.notCallable(name);
        }
        return kind.equals("atomic");
    }

    private static byte[][] command(byte[] verb, String name, byte[] third, List<byte[]> arguments) {
        List<byte[]> command = new ArrayList<>(List.of(verb, name.getBytes(UTF_8), third));
        command.addAll(arguments);
        return command.toArray(new byte[0][]);
    }

    private @Nullable Object aside(Function<ServerConnection, @Nullable Object> call) {
        ServerConnection side = borrow();
        try {
            return call.apply(side);
        } finally {
            if (Thread.currentThread().isInterrupted()) {
                discard(side); // The procedure may still be running, and would hold up the next call.
            } else {
                giveBack(side);
            }
        }
    }

    private synchronized ServerConnection borrow() {
        if (closed) {
            throw new StoreClosedException("the store is closed");
        }
        if (!idle.isEmpty()) {
            return idle.pop();
        }
        if (opened.size() == MAX_SIDE_CONNECTIONS) {
            throw new StoreUnavailableException(
                    "the limit of " + MAX_SIDE_CONNECTIONS + " blocking and scanning calls at once is reached");
        }
        ServerConnection side = shared.openAnother();
        opened.add(side);
        return side;
    }

    private synchronized void giveBack(ServerConnection side) {
        idle.push(side);
    }

    private void discard(ServerConnection side) {
        synchronized (this) {
            opened.remove(side);
        }
        side.close();
    }

    @Override
    public void close() {
        List<ServerConnection> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(opened);
        }
        all.forEach(ServerConnection::close);
    }
}
