package dev.tapekv.internal.cluster.execute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.memory.Chunk;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A command's reply, kept until its entry is in the store and its connection is ready. A long one is sent as the client
 * takes it, and a large value stays in its segment meanwhile. Only the actor may use it.
 */
public final class HeldReply {
    /** The limit on a connection's parked replies bounds these well enough. */
    private static final int MAX_UNCHARGED_BYTES = 256;

    private static final int PART_BYTES = 256 << 10;
    private static final byte[] NOTHING = {};

    private final MemoryBudget budget;
    private final byte[] copy;
    private final @Nullable Output output;
    private long chargedBytes;
    private int sentOfCopy;

    private HeldReply(MemoryBudget budget, long chargedBytes, byte[] copy, @Nullable Output output) {
        this.budget = budget;
        this.chargedBytes = chargedBytes;
        this.copy = copy;
        this.output = output;
    }

    /** Takes a short reply out of {@code output}, and keeps {@code output} itself for a long one. Null without room. */
    static @Nullable HeldReply of(Output output, long heapBytes, MemoryBudget budget) {
        long bytes = output.unsentBytes();
        boolean isShort = bytes <= Chunk.BYTES;
        long charge = isShort ? (bytes > MAX_UNCHARGED_BYTES ? bytes : 0) : heapBytes;
        if (charge > 0 && !budget.tryReserve(charge)) {
            output.discard();
            return null;
        }
        return isShort
                ? new HeldReply(budget, charge, take(output, (int) bytes), null)
                : new HeldReply(budget, charge, NOTHING, output);
    }

    /** Null without room. */
    static @Nullable HeldReply of(Slice reply, MemoryBudget budget) {
        long charge = reply.length() > MAX_UNCHARGED_BYTES ? reply.length() : 0;
        byte[] copy = reply.toBytes();
        return charge > 0 && !budget.tryReserve(charge) ? null : new HeldReply(budget, charge, copy, null);
    }

    long chargedBytes() {
        return chargedBytes;
    }

    /** Null unless it is an error. */
    @Nullable
    String errorLine() {
        return copy.length > 0 && copy[0] == '-' ? new String(copy, 1, copy.length - 3, UTF_8) : null;
    }

    void sendTo(DeferredReply place) {
        if (chargedBytes > 0) {
            var unused = place.abandoned().thenRun(this::discard);
        }
        sendRest(place);
    }

    void discard() {
        if (output != null) {
            output.discard();
        }
        if (chargedBytes > 0) {
            budget.release(chargedBytes);
            chargedBytes = 0;
        }
    }

    private void sendRest(DeferredReply place) {
        if (unsentBytes() > PART_BYTES) {
            var unused = place.send(this::writePart).thenRun(() -> sendRest(place));
        } else {
            place.finish(reply -> {
                writePart(reply);
                discard();
            });
        }
    }

    private long unsentBytes() {
        return output == null ? copy.length - sentOfCopy : output.unsentBytes();
    }

    private void writePart(RespReply reply) {
        int count = (int) Math.min(PART_BYTES, unsentBytes());
        if (output == null) {
            reply.output().write(copy, sentOfCopy, count);
            sentOfCopy += count;
        } else {
            reply.raw(take(output, count));
        }
    }

    static byte[] take(Output output, int count) {
        ByteBuffer taken = ByteBuffer.allocate(count);
        while (taken.hasRemaining()) {
            int start = taken.position();
            output.copyTo(taken, output.writtenOffset());
            output.markSent((long) taken.position() - start);
        }
        return taken.array();
    }
}
