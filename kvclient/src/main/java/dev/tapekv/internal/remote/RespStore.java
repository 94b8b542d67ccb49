package dev.tapekv.internal.remote;

import static dev.tapekv.internal.bytes.Operations.checkedKey;
import static dev.tapekv.internal.bytes.Operations.checkedValue;
import static dev.tapekv.internal.remote.Effect.READS;
import static dev.tapekv.internal.remote.Effect.WRITES;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.AsyncStore;
import dev.tapekv.Decoder;
import dev.tapekv.KeyRange;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.api.AbstractStore;
import dev.tapekv.internal.api.AsyncView;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeEncoding;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The API as commands: GET and SET where they say it all, and otherwise the server's {@code TAPE.*} commands. */
public class RespStore extends AbstractStore {
    private static final byte[] GET = ascii("GET");
    private static final byte[] MGET = ascii("MGET");
    private static final byte[] TAPE_MGET = ascii("TAPE.MGET");
    private static final byte[] SET = ascii("SET");
    private static final byte[] DBSIZE = ascii("DBSIZE");
    private static final byte[] APPLY = ascii("TAPE.APPLY");
    private static final byte[] READ = ascii("TAPE.READ");
    private static final byte[] SCAN = ascii("TAPE.SCAN");
    private static final byte[] RANGES = ascii("TAPE.RANGES");
    private static final byte[] COMMIT = ascii("TAPE.COMMIT");
    private static final byte[] POLL = ascii("TAPE.POLL");
    private static final long MIN_PAUSE_NANOS = 1_000_000;
    private static final long MAX_PAUSE_NANOS = 50_000_000;

    private final ServerConnection connection;
    private final RemoteProcedures procedures;
    private final AsyncStore async = new Async();
    private volatile boolean hasOnlyMget;

    /** Closing the store closes the connection. */
    public RespStore(ServerConnection connection) {
        this.connection = connection;
        this.procedures = new RemoteProcedures(connection);
    }

    @Override
    public BatchOutcome apply(List<Operation> operations) {
        Effect effect = effectOf(operations);
        return toResult(connection.call(effect, batchCommand(effect, operations)));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        Effect effect = effectOf(operations);
        return connection.callAsync(effect, reply -> answer.apply(toResult(reply)), batchCommand(effect, operations));
    }

    @Override
    public RangeBatch.Result applyRanges(RangeBatch batch) {
        Effect effect = effectOf(batch.operations());
        byte[][] command =
                chunked(effect == WRITES ? COMMIT : RANGES, RangeEncoding.writeBatch(new ByteWriter(), batch));
        return RangeEncoding.readResult(new ByteReader(expect(byte[].class, callOrdered(effect, command))));
    }

    @Override
    public RangePage page(RangeQuery query) {
        return applyRanges(RangeBatch.of(query)).pages().get(0);
    }

    @Override
    public long count(KeyRange range) {
        return applyRanges(RangeBatch.counting(range)).counts().get(0);
    }

    @Override
    public @Nullable Row poll(KeyRange range) {
        byte[] row = toValue(callOrdered(WRITES, chunked(POLL, RangeEncoding.writeRange(new ByteWriter(), range))));
        return row == null ? null : RangeEncoding.readRow(new ByteReader(row));
    }

    @Override
    public ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues) {
        Object reply = connection.call(
                READS, SCAN, ascii(Long.toString(cursor)), prefix, ascii(withValues ? "VALUES" : "KEYS"));
        return BatchEncoding.readPage(new ByteReader(expect(byte[].class, reply)));
    }

    /** A plain get takes none of the server's heap. Its value goes with the row if the version is still the same. */
    @Override
    protected @Nullable Row fetchValue(Row row) {
        byte[] value = get(row.key());
        return value != null
                        && Operations.first(applyOne(Operations.head(row.key())))
                                        .version()
                                == row.version()
                ? new Row(row.key(), value, value.length, row.version(), row.expiresAtMillis(), row.type())
                : super.fetchValue(row);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return toValue(connection.call(READS, GET, checkedKey(key)));
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        if (keys.isEmpty() || keys.size() >= BatchEncoding.MAX_OPERATIONS) { // MGET takes neither.
            return super.getAll(keys);
        }
        byte[][] command = new byte[1 + keys.size()][];
        int index = 1;
        for (byte[] key : keys) {
            command[index++] = checkedKey(key);
        }
        List<?> values = expect(List.class, callMultiGet(command));
        return values.stream().map(RespStore::toValue).toList();
    }

    /** {@code MGET} would show a collection as absent. A server that has only {@code MGET} has no collections either. */
    private @Nullable Object callMultiGet(byte[][] command) {
        if (!hasOnlyMget) {
            try {
                command[0] = TAPE_MGET;
                return connection.call(READS, command);
            } catch (TapeKvException e) {
                if (!isUnknownCommand(e)) {
                    throw e;
                }
                hasOnlyMget = true;
            }
        }
        command[0] = MGET;
        return connection.call(READS, command);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        connection.call(WRITES, SET, checkedKey(key), checkedValue(value));
    }

    @Override
    public byte @Nullable [] callProcedure(String name, List<byte[]> arguments) {
        return procedures.call(name, arguments);
    }

    @Override
    public CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments) {
        return procedures.callAsync(name, arguments);
    }

    @Override
    public Matches matchSlice(String name, ScanCursor cursor, List<byte[]> arguments) {
        if (cursor.equals(ScanCursor.START)) {
            try {
                count(KeyRange.all()); // This waits for the tree of keys, which a slice's timeout might not.
            } catch (OrderUnsupportedException released) {
                // There is nothing to wait for.
            }
        }
        return procedures.match(name, cursor, arguments);
    }

    @Override
    public ChangeSource changes(WatchQuery query) {
        return connection.openWatch(query);
    }

    @Override
    public long size() {
        return expect(Long.class, connection.call(READS, DBSIZE));
    }

    @Override
    public AsyncStore async() {
        return async;
    }

    @Override
    public void close() {
        procedures.close();
        connection.close();
    }

    private static Effect effectOf(List<Operation> operations) {
        return Operations.anyWrites(operations) ? WRITES : READS;
    }

    /** Waits, outside of the timeout, for as long as the server says that it is putting its keys in order. */
    private @Nullable Object callOrdered(Effect effect, byte[][] command) {
        for (long pauseNanos = MIN_PAUSE_NANOS; ; pauseNanos = Math.min(2 * pauseNanos, MAX_PAUSE_NANOS)) {
            try {
                return connection.call(effect, command);
            } catch (TapeKvException e) {
                if (!RangeEncoding.SORTING.equals(e.getMessage())
                        || Thread.currentThread().isInterrupted()) {
                    throw isUnknownCommand(e) ? new OrderUnsupportedException(e) : e;
                }
            }
            LockSupport.parkNanos(pauseNanos);
        }
    }

    static boolean isUnknownCommand(TapeKvException failure) {
        return String.valueOf(failure.getMessage()).startsWith("unknown command");
    }

    private static byte[][] batchCommand(Effect effect, List<Operation> operations) {
        return chunked(effect == WRITES ? APPLY : READ, BatchEncoding.writeOperations(new ByteWriter(), operations));
    }

    /** An argument is at most as long as a value, and a batch can be longer, so it goes in as many as it needs. */
    private static byte[][] chunked(byte[] name, ByteWriter batch) {
        byte[] encoded = batch.toBytes();
        if (encoded.length <= Limits.MAX_VALUE_BYTES) {
            return new byte[][] {name, encoded};
        }
        byte[][] command = new byte[2 + encoded.length / Limits.MAX_VALUE_BYTES][];
        command[0] = name;
        for (int i = 1; i < command.length; i++) {
            int start = (i - 1) * Limits.MAX_VALUE_BYTES;
            command[i] = Arrays.copyOfRange(
                    encoded, start, start + Math.min(Limits.MAX_VALUE_BYTES, encoded.length - start));
        }
        return command;
    }

    private static BatchOutcome toResult(@Nullable Object reply) {
        return BatchEncoding.readResult(new ByteReader(expect(byte[].class, reply)));
    }

    static byte @Nullable [] toValue(@Nullable Object reply) {
        return reply == null ? null : expect(byte[].class, reply);
    }

    static <T> T expect(Class<T> type, @Nullable Object reply) {
        if (reply instanceof ErrorReply error) { // An element of an array.
            throw error.toException();
        }
        if (reply == null || !type.isInstance(reply)) {
            throw new TapeKvException("unexpected reply from the server: " + reply);
        }
        return type.cast(reply);
    }

    static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    private final class Async extends AsyncView {
        Async() {
            super(RespStore.this);
        }

        @Override
        public CompletableFuture<byte @Nullable []> get(byte[] key) {
            return connection.<byte @Nullable []>callAsync(READS, RespStore::toValue, GET, checkedKey(key));
        }

        @Override
        public <T> CompletableFuture<@Nullable T> get(byte[] key, Decoder<T> decoder) {
            return connection.<@Nullable T>callAsync(
                    READS, reply -> decode(toValue(reply), decoder), GET, checkedKey(key));
        }

        @Override
        public CompletableFuture<Void> put(byte[] key, byte[] value) {
            return connection.callAsync(WRITES, AsyncView::nothing, SET, checkedKey(key), checkedValue(value));
        }
    }
}
