package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.FailureKind;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads what came of the requests that the leader executed in one go. It is a row of these, as varints:
 *
 * <pre>
 * [1][batch id]                      the steps that follow are the first writes of this batch
 * [2][effects][database][result]     a step: one write's records, its connection's database afterwards, and its answer
 * [3][message]                       a broadcast of the step before
 * [4][lastVersion]                   the end
 * </pre>
 *
 * Steps before the first batch are the leader's own. A command's result is its reply. That of operations is 1 and their
 * outcomes, as BatchEncoding has them, or 0 and the line of an error.
 */
public final class Round {
    private static final int BATCH = 1;
    private static final int STEP = 2;
    private static final int MESSAGE = 3;
    private static final int END = 4;

    public record Step(Slice effects, int database, Slice result, List<byte[]> messages) {}

    private final ByteReader in;
    private long next;

    public Round(Slice bytes) {
        in = new ByteReader(bytes.array(), bytes.offset(), bytes.length());
        next = in.number();
    }

    public boolean hasBatch() {
        return next == BATCH;
    }

    public BatchId batch() {
        BatchId id = BatchId.readFrom(in);
        next = in.number();
        return id;
    }

    public boolean hasStep() {
        return next == STEP;
    }

    public Step step() {
        Slice effects = BatchFragment.view(in);
        int database = (int) in.number();
        Slice result = BatchFragment.view(in);
        List<byte[]> messages = new ArrayList<>(0);
        while ((next = in.number()) == MESSAGE) {
            messages.add(in.bytes());
        }
        return new Step(effects, database, result, messages);
    }

    /** Once there are no more batches. */
    public long lastVersion() {
        return in.number();
    }

    public static Slice resultOf(BatchOutcome outcome) {
        return Slice.of(
                BatchEncoding.writeResult(new ByteWriter().number(1), outcome).toBytes());
    }

    public static Slice resultOf(String errorLine) {
        return Slice.of(new ByteWriter().number(0).text(errorLine).toBytes());
    }

    /** Throws what the operations threw on the leader. */
    public static BatchOutcome outcomeIn(Slice result) {
        ByteReader in = new ByteReader(result.array(), result.offset(), result.length());
        if (in.number() == 0) {
            throw FailureKind.exceptionFor(in.text());
        }
        return BatchEncoding.readResult(in);
    }

    public static final class Writer {
        private final ByteWriter out = new ByteWriter();
        private long bytes;

        public void batch(BatchId id) {
            id.writeTo(out.number(BATCH));
        }

        public void step(Step step) {
            out.number(STEP);
            write(step.effects);
            out.number(step.database);
            write(step.result);
            for (byte[] message : step.messages) {
                out.number(MESSAGE);
                write(Slice.of(message));
            }
        }

        private void write(Slice part) {
            out.bytes(part.array(), part.offset(), part.length());
            bytes += part.length();
        }

        /** About how many so far. */
        public long bytes() {
            return bytes;
        }

        public byte[] finish(long lastVersion) {
            return out.number(END).number(lastVersion).toBytes();
        }
    }
}
