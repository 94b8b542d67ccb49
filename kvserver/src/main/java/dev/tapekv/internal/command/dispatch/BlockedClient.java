package dev.tapekv.internal.command.dispatch;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.command.session.BlockedCommand;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's blocking command, from its arrival until its reply. Only the actor may use it. */
final class BlockedClient implements BlockedCommand {
    private final BlockedClients owner;
    final Session session;
    final Command command;
    final long arrival;
    final List<WaitQueue.Place> places = new ArrayList<>();

    /** Completes with true at the timeout. Completing it earlier cancels the timer. */
    final CompletableFuture<Boolean> timedOut = new CompletableFuture<>();

    Request request;
    Wait wait;
    long reservedBytes;
    boolean released;

    /** Whether the outcome of an attempt is still to come. It may have taken an element, so nothing else ends the wait. */
    boolean attempting;

    /** The queue whose key prompted that attempt. */
    @Nullable
    WaitQueue promptedBy;

    /** The reply, if that attempt finds nothing and the wait is over. */
    @Nullable
    Consumer<Reply> ending;

    BlockedClient(BlockedClients owner, Session session, Command command, long arrival, Request request, Wait wait) {
        this.owner = owner;
        this.session = session;
        this.command = command;
        this.arrival = arrival;
        this.request = request;
        this.wait = wait;
    }

    @Override
    public void end(Consumer<Reply> reply) {
        owner.end(this, reply);
    }

    @Override
    public void release() {
        owner.release(this);
    }

    /** Takes what {@link Wait#pinning} has made. */
    void pin(Request pinned) {
        pinned.setDatabase(session.database());
        request = pinned;
        wait = requireNonNull(((Blocking) command.handler()).waitOf(pinned));
    }
}
