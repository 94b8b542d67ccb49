package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.LimitExceededException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.actor.EventLoop;
import dev.tapekv.internal.command.session.ClientChannel;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.Chunk;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.resp.Pipeline.Stop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/**
 * One client. In each of its turns on the actor it reads once, runs the requests that are whole, and sends the replies
 * that are durable.
 *
 * <p>When replies pile up, it stops running requests. It goes on reading them while memory is plentiful, because many
 * clients write a whole pipeline before they read anything, and would otherwise wait forever.
 */
final class Connection implements ClientChannel {
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    private static final int MAX_WRITES_PER_TURN = 32;

    /** Less than this, without a request completed, is a trickle and not progress. */
    private static final int PROGRESS_BYTES = 16 << 10;

    /** A turn that moves this much is {@linkplain HeavyTurns heavy}. */
    private static final int HEAVY_TURN_BYTES = 32 << 10;

    private static final int SMALL_REQUEST_BYTES = 4 << 10;

    /** Its place in {@link RespConnections}. */
    int slot;

    private final RespServer server;
    private final MemoryBudget budget;
    private final ConnectionQuota quota;
    private final Transport transport;
    private final SelectionKey key;
    private final Input input;
    private final Output output;
    private final Session session;
    private final Pipeline pipeline;
    private final DurabilityGate gate;
    private final long openedNanos = System.nanoTime();

    private long turnNanos;
    private Stop stop = Stop.NEEDS_INPUT;
    private long progressNanos = openedNanos;
    private long bytesSinceProgress;
    private int interest = SelectionKey.OP_READ;

    /** Whether congestion held anything back in this turn. Asking again would not tell: other threads move the budget. */
    private boolean wasCongested;

    /** Whether its last turn was heavy. Nothing is known of a newcomer. */
    private boolean heavy = true;

    private long turnBytes;
    private boolean queued;
    private long queuedNanos;
    private boolean wasReadable;
    private boolean readsOnlyIfStuck;
    private boolean waitingForClient;
    private boolean socketHasMore;
    private boolean inputEnded;
    private boolean outputEnded;
    private boolean awaitingForce;
    private boolean resuming;
    private boolean closed;

    Connection(RespServer server, SocketChannel channel, long id) throws IOException {
        this.server = server;
        budget = server.context.budget();
        quota = new ConnectionQuota(budget, server.connections);
        input = new Input(server.buffers, quota);
        output = new Output(server.buffers.chunks, quota);
        output.prepareForSlowReader();
        RespReply reply = new RespReply(output, this::onErrorReply);
        session = new Session(id, this, quota, reply, server.context.password() == null);
        pipeline = new Pipeline(server.buffers, server.dispatcher, session, input);
        gate = new DurabilityGate(server.context.store());
        key = server.actor.loop().register(channel, interest, this::onReady);
        transport = server.tls == null
                ? new Transport(channel)
                : new TlsTransport(channel, server.tls, quota, () -> server.actor.execute(() -> takeTurn(true)));
        waitingForClient = transport.isMidway();
    }

    Session session() {
        return session;
    }

    ConnectionQuota quota() {
        return quota;
    }

    @Override
    public void resumeWith(Runnable task) {
        server.actor.execute(() -> {
            task.run();
            if (!resuming) { // Replies that are finished together share a turn, and so a write.
                resuming = true;
                server.actor.execute(this::resume);
            }
        });
    }

    private String onErrorReply(String line) {
        server.context.activity().errorReply(session, line);
        return session.pipelineFailure().screen(line);
    }

    private void resume() {
        resuming = false;
        takeTurn(false);
    }

    @Override
    public boolean isCongested() {
        long unsentBytes = output.unsentBytes();
        if (unsentBytes > Chunk.BYTES && (unsentBytes > MAX_UNSENT_BYTES || isMemoryTight())) {
            wasCongested = true;
            return true;
        }
        return false;
    }

    @Override
    public boolean hasHungUp() {
        try {
            for (int count = 1; count > 0 && !inputEnded && hasRoomToReadAhead(); ) {
                ByteBuffer received = server.buffers.socketBytes.clear();
                count = transport.read(received);
                inputEnded = count < 0;
                input.appendOutOfTurn(received.flip());
            }
        } catch (IOException | LimitExceededException | OutOfMemoryError e) {
            close();
        }
        return closed || inputEnded;
    }

    @Override
    public String remoteAddress() {
        return describe(transport.channel.socket().getRemoteSocketAddress());
    }

    @Override
    public String localAddress() {
        return describe(transport.channel.socket().getLocalSocketAddress());
    }

    /** How long the client has kept the server waiting: for the rest of a request, for its password, or to read. */
    long stalledNanos(long nowNanos) {
        if (!session.hasEverAuthenticated()) {
            return nowNanos - openedNanos;
        }
        return waitingForClient ? Math.max(0, (queued ? queuedNanos : nowNanos) - progressNanos) : 0;
    }

    /** Called after each turn of the loop, for as long as it asks to be. */
    void checkForce() {
        awaitingForce = false;
        try {
            if (closed || gate.canRelease()) {
                takeTurn(false);
            } else {
                awaitForce();
            }
        } catch (TapeKvException forceFailed) {
            close();
        }
    }

    /** Closes at once, and says why if that cannot be mistaken for a reply that the client is owed. */
    void abort(String errorLine) {
        if (!closed && !outputEnded && output.unsentBytes() == 0 && session.parkedCount() == 0) {
            quota.close(); // Encrypting the line must not evict anybody in turn.
            try {
                transport.write(ByteBuffer.wrap(("-" + errorLine + "\r\n").getBytes(UTF_8)));
            } catch (IOException ignored) {
                // It was a courtesy.
            }
        }
        close();
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        server.connections.remove(this);
        transport.close();
        input.discard();
        output.discard();
        quota.close();
        session.close();
    }

    private void onReady() {
        wasReadable = !closed && key.isReadable() && !(readsOnlyIfStuck && key.isWritable());
        if (!heavy && !queued) {
            work(wasReadable);
            server.connections.respondSoon(this, turnNanos);
        } else if (!closed && (queued || !server.connections.heavyTurns.takeOrQueue(this))) {
            queuedNanos = queued ? queuedNanos : System.nanoTime();
            queued = true;
            setInterest(0);
        }
    }

    /** Whether it has had no turn yet, and the socket holds only a few requests. */
    boolean isSmallNewcomer() {
        try {
            return turnNanos == 0 && transport.channel.socket().getInputStream().available() <= SMALL_REQUEST_BYTES;
        } catch (IOException closing) {
            return false;
        }
    }

    void takeHeavyTurn() {
        if (queued) { // That wait was not the client's doing.
            progressNanos += System.nanoTime() - Math.max(queuedNanos, progressNanos);
            queued = false;
        }
        takeTurn(wasReadable);
    }

    private void takeTurn(boolean readable) {
        work(readable);
        respond();
    }

    /** The first half of a turn: reads, and runs requests. */
    private void work(boolean readable) {
        turnNanos = System.nanoTime();
        turnBytes = 0;
        try {
            if (!closed) {
                runRequests(readable);
            }
        } catch (IOException | RuntimeException | Error e) {
            closeAfter(e);
        }
    }

    /** The second half of a turn: sends, and decides what to wait for. */
    void respond() {
        try {
            if (!closed) {
                sendAndWait();
            }
        } catch (IOException | RuntimeException | Error e) {
            closeAfter(e);
        }
    }

    /** It is expected that a client goes away, or that a failed force or a damaged value leaves a reply in doubt. */
    private void closeAfter(Throwable failure) {
        close();
        if (!(failure instanceof IOException || failure instanceof TapeKvException)) {
            EventLoop.report(failure);
        }
    }

    private void runRequests(boolean readable) throws IOException {
        try {
            if (readable) {
                receive();
            }
            wasCongested = false;
            session.writeParked();
            refuseIfForceFailed();
            stop = pipeline.run(turnNanos);
            if (session.isBlocked() && session.parkedCount() == 0) {
                checkBlocked();
            }
            if (session.isEnding()) {
                input.discard();
            }
            input.settle();
            if (input.size() == 0 && !socketHasMore && session.parkedCount() == 0) {
                session.pipelineFailure().clear();
            }
        } catch (LimitExceededException | OutOfMemoryError e) {
            pipeline.endWith(session.parkedCount() == 0 ? ErrorReplies.lineFor(e) : "");
            stop = Stop.BLOCKED;
        }
    }

    /** A client may wait only while all that it sends is read, since its hang-up comes behind that. */
    private void checkBlocked() {
        if (inputEnded) {
            session.close();
        } else if (!hasRoomToReadAhead()) {
            session.unblock(reply -> reply.error("LIMIT too many requests wait behind this blocking command"));
        }
    }

    private boolean hasRoomToReadAhead() {
        return input.size() < budget.capacityBytes() / 4;
    }

    private void refuseIfForceFailed() {
        if (input.size() > 0 && session.parkedCount() == 0) {
            TapeKvException failure = gate.liftIfForceFailed(output.writtenOffset());
            if (failure != null) {
                session.refuseFromNowOn(ErrorReplies.lineFor(failure));
            }
        }
    }

    private void sendAndWait() throws IOException {
        boolean socketFull = !send();
        session.onSent();

        int answered = pipeline.takeCount();
        server.context.metrics().tcp().answered(answered, turnNanos);
        if (answered > 0 || bytesSinceProgress >= PROGRESS_BYTES || !waitingForClient) {
            progressNanos = turnNanos;
            bytesSinceProgress = 0;
        }
        boolean hasWork = stop == Stop.TURN_IS_OVER || (wasCongested && !isCongested());
        heavy = turnBytes >= HEAVY_TURN_BYTES || hasWork || socketFull || pipeline.usedWholeTurn();
        boolean finished = session.isEnding() || (inputEnded && stop == Stop.NEEDS_INPUT);
        if (finished && !socketFull && output.unsentBytes() == 0 && session.parkedCount() == 0) {
            hangUp();
        }
        if (!closed) {
            waitFor(socketFull, hasWork);
        }
    }

    private void receive() throws IOException {
        ByteBuffer received = server.buffers.socketBytes.clear();
        int count = outputEnded ? transport.channel.read(received) : transport.read(received);
        socketHasMore = !received.hasRemaining();
        turnBytes += received.position();
        if (count < 0) {
            inputEnded = true;
        } else if (!session.isEnding()) {
            bytesSinceProgress += count;
            input.append(received.flip());
        }
    }

    /** Returns whether all that may be sent has been. */
    private boolean send() throws IOException {
        long sendableOffset = gate.release(output.writtenOffset());
        if (gate.isHolding()) {
            awaitForce();
        }
        for (int writes = 0; output.sentOffset() < sendableOffset; writes++) {
            if (writes == MAX_WRITES_PER_TURN) {
                return false;
            }
            ByteBuffer outgoing = server.buffers.socketBytes.clear();
            output.copyTo(outgoing, sendableOffset);
            if (outgoing.position() == 0) {
                bytesSinceProgress = PROGRESS_BYTES; // It is the server that keeps the client waiting.
                return false;
            }
            int count = transport.write(outgoing.flip());
            output.markSent(count);
            turnBytes += count;
            bytesSinceProgress += count;
            if (outgoing.hasRemaining()) {
                return false;
            }
        }
        return transport.flush();
    }

    /** Closing with unread input would reset the connection, and could destroy the last reply on its way. */
    private void hangUp() throws IOException {
        if (inputEnded) {
            close();
        } else if (!outputEnded) {
            outputEnded = true;
            transport.shutdownOutput();
        }
    }

    private void waitFor(boolean socketFull, boolean hasWork) {
        boolean needsInput = stop == Stop.NEEDS_INPUT;
        // A socket can take every reply and yet be too full to report room, until a client that is still writing reads.
        boolean readAhead =
                (session.isBlocked() || ((socketFull || hasWork) && !isMemoryTight())) && hasRoomToReadAhead();
        readsOnlyIfStuck = !socketFull && !needsInput && !session.isEnding();
        boolean reads = !inputEnded && (needsInput || readAhead || session.isEnding());
        // A socket with room is ready at once, so asking to write is also how to get another turn.
        int wanted = (reads ? SelectionKey.OP_READ : 0) | (socketFull || hasWork ? SelectionKey.OP_WRITE : 0);
        setInterest(transport.isBusy() ? 0 : wanted);
        waitingForClient = socketFull || outputEnded || (needsInput && (input.size() > 0 || transport.isMidway()));
    }

    private void setInterest(int wanted) {
        if (wanted != interest) {
            interest = wanted;
            key.interestOps(wanted);
        }
    }

    private void awaitForce() {
        if (!awaitingForce) {
            awaitingForce = true;
            server.connections.awaitForce(this);
        }
    }

    private boolean isMemoryTight() {
        return budget.usedBytes() > budget.capacityBytes() / 2;
    }

    private static String describe(SocketAddress address) {
        return address instanceof InetSocketAddress inet ? inet.getHostString() + ":" + inet.getPort() : "";
    }
}
