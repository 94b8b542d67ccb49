package dev.tapekv.internal.command.session;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.RespReply;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The place of a reply that is made later, while other connections are served. Any thread may call. The writers that it
 * is given run on the actor, in order, without the store's lock. Each must end in {@link #finish} or {@link #fail}.
 */
public final class DeferredReply {
    private record Part(Consumer<? super RespReply> writer, boolean last, CompletableFuture<Void> taken) {}

    private final Session session;
    private final CompletableFuture<Void> abandoned = new CompletableFuture<>();

    // Only the actor uses these.
    private final ArrayDeque<Part> unwritten = new ArrayDeque<>(1);
    private final ArrayDeque<Part> untaken = new ArrayDeque<>(1);
    private LongConsumer whenWritten = start -> {};
    private long startPosition;
    private boolean forwarded;
    private boolean started;
    private boolean broken;

    DeferredReply(Session session) {
        this.session = session;
    }

    /**
     * Writes a part of the reply. The future completes, on the actor, when the client is ready for another, and fails
     * if the connection has closed. Wait for it before sending more: that is what bounds the memory.
     */
    public CompletableFuture<Void> send(Consumer<? super RespReply> part) {
        CompletableFuture<Void> taken = new CompletableFuture<>();
        offer(new Part(part, false, taken));
        // Also covers an actor that has stopped, and will never see the part.
        if (abandoned.isDone()) {
            taken.completeExceptionally(connectionClosed());
        }
        return taken;
    }

    /** Writes the reply, or its last part, and lets the connection go on. */
    public void finish(Consumer<? super RespReply> rest) {
        offer(new Part(rest, true, new CompletableFuture<>()));
    }

    /** Ends with an error, which follows any parts that were sent. */
    public void fail(Throwable failure) {
        finish(reply -> reply.error(ErrorReplies.lineFor(failure)));
    }

    /** Completes, on the actor, if the connection closes before the reply is finished. */
    public CompletableFuture<Void> abandoned() {
        return abandoned;
    }

    /** Only for the actor. Lets the connection's next commands be forwarded before this one is answered. */
    public DeferredReply forwarded() {
        forwarded = true;
        return this;
    }

    boolean isForwarded() {
        return forwarded;
    }

    /** The task is given the position at which the reply began, as soon as all of it has been written. */
    public void whenWritten(LongConsumer task) {
        whenWritten = task;
    }

    void noteWritten() {
        whenWritten.accept(startPosition);
    }

    private void offer(Part part) {
        session.channel().resumeWith(() -> {
            if (abandoned.isDone()) {
                part.taken().completeExceptionally(connectionClosed());
            } else {
                unwritten.add(part);
            }
        });
    }

    /** Returns whether the reply is over. */
    boolean writeParts() {
        while (!unwritten.isEmpty()) {
            Part part = unwritten.remove();
            untaken.add(part);
            RespReply reply = session.reply();
            long start = reply.position();
            if (!started) {
                startPosition = start;
            }
            try {
                part.writer().accept(reply);
            } catch (RuntimeException | OutOfMemoryError e) {
                reply.truncate(start);
                broken = started;
                abandon();
                reply.error(ErrorReplies.lineFor(e));
                return true;
            }
            started = true;
            if (part.last()) {
                askForMore();
                return true;
            }
        }
        return false;
    }

    boolean hasStarted() {
        return started;
    }

    /** Whether a part went missing in mid-reply, so that the client can no longer follow. */
    boolean isBroken() {
        return broken;
    }

    void askForMore() {
        while (!untaken.isEmpty()) {
            untaken.remove().taken().complete(null);
        }
    }

    void abandon() {
        abandoned.complete(null);
        untaken.addAll(unwritten);
        unwritten.clear();
        while (!untaken.isEmpty()) {
            untaken.remove().taken().completeExceptionally(connectionClosed());
        }
    }

    private static TapeKvException connectionClosed() {
        return new TapeKvException("the client's connection has closed");
    }
}
