package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import java.util.List;

/**
 * Reads the writes of a batch, one after another. Each is one of these, as varints:
 *
 * <pre>
 * [1][operations, as BatchEncoding has them]
 * [2 or 3: the client's version of RESP][argumentCount]([length][argument])...
 * [4][database][a command, as above]      from level 2, unless the database is 0
 * </pre>
 */
public final class BatchCodec {
    private static final int OPERATIONS = 1;
    private static final int RESP2_COMMAND = 2;
    private static final int RESP3_COMMAND = 3;
    private static final int IN_DATABASE = 4;

    private final ByteReader in;
    private final Request request = new Request();
    private long kind;
    private int database;

    public BatchCodec(Slice batch) {
        in = new ByteReader(batch.array(), batch.offset(), batch.length());
    }

    public static byte[] encode(List<Operation> operations) {
        return BatchEncoding.writeOperations(new ByteWriter().number(OPERATIONS), operations)
                .toBytes();
    }

    public static byte[] encode(Request command, int database, boolean resp3) {
        ByteWriter out = new ByteWriter();
        if (database != 0) {
            out.number(IN_DATABASE).number(database);
        }
        out.number(resp3 ? RESP3_COMMAND : RESP2_COMMAND).number(command.count());
        for (int i = 0; i < command.count(); i++) {
            Slice argument = command.arg(i);
            out.bytes(argument.array(), argument.offset(), argument.length());
        }
        return out.toBytes();
    }

    /** Moves to the next change, which must then be read. False at the end. */
    public boolean next() {
        if (!in.hasMore()) {
            return false;
        }
        kind = in.numberUpTo(IN_DATABASE, "the kind of a change");
        database = 0;
        if (kind == IN_DATABASE) {
            database = (int) in.numberUpTo(Spaces.DATABASES - 1, "a database");
            kind = in.numberUpTo(RESP3_COMMAND, "the kind of a change");
        }
        return true;
    }

    public int database() {
        return database;
    }

    public boolean isCommand() {
        return kind != OPERATIONS;
    }

    public boolean isResp3() {
        return kind == RESP3_COMMAND;
    }

    /** Good until the next one is read. */
    public Request command() {
        request.start(in.array());
        for (int left = in.count(); left > 0; left--) {
            int length = in.count();
            request.add(in.skip(length), length);
        }
        return request;
    }

    public List<Operation> operations() {
        return BatchEncoding.readOperations(in);
    }
}
