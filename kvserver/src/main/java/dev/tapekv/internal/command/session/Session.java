package dev.tapekv.internal.command.session;

import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.pubsub.Broker;
import dev.tapekv.internal.pubsub.Subscriber;
import dev.tapekv.internal.pubsub.TopicKind;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the server remembers about one connection. Only the actor may use it. */
public final class Session {
    /** A reply in parts is asked for its next part when fewer bytes than this are unsent. */
    private static final int LOW_WATER_BYTES = 256 << 10;

    private final long id;
    private final ClientChannel channel;
    private final MemoryQuota quota;
    private final RespReply reply;
    private final long openedNanos = System.nanoTime();

    /** Replies that are being made elsewhere, in the order that the client expects them. */
    private final ArrayDeque<DeferredReply> parked = new ArrayDeque<>(1);

    private final PipelineFailure pipelineFailure = new PipelineFailure();

    private boolean authenticated;
    private boolean everAuthenticated;
    private boolean ending;
    private int database;
    private long activeNanos = openedNanos;
    private int commandSlot = -1;
    private String name = "";
    private @Nullable String lastingRefusal;
    private @Nullable TransactionDraft draft;
    private @Nullable Subscriber subscriber;
    private @Nullable BlockedCommand blocked;

    // What the client says of itself; empty if it has not.
    private String libraryName = "";
    private String libraryVersion = "";

    public Session(long id, ClientChannel channel, MemoryQuota quota, RespReply reply, boolean authenticated) {
        this.id = id;
        this.channel = channel;
        this.quota = quota;
        this.reply = reply;
        this.authenticated = authenticated;
    }

    public long id() {
        return id;
    }

    public long ageSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - openedNanos);
    }

    /** Its requests are being run at this time. */
    public void noteActive(long nanos) {
        activeNanos = nanos;
    }

    public long idleSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - activeNanos);
    }

    /** Where the command table has its latest command, or -1 before the first. A number is cheaper to note than a reference. */
    public int commandSlot() {
        return commandSlot;
    }

    public void setCommandSlot(int slot) {
        commandSlot = slot;
    }

    public ClientChannel channel() {
        return channel;
    }

    /** For memory that outlives a command, such as a transaction's queue. */
    public MemoryQuota quota() {
        return quota;
    }

    public RespReply reply() {
        return reply;
    }

    public boolean isAuthenticated() {
        return authenticated;
    }

    public void setAuthenticated(boolean authenticated) {
        everAuthenticated |= this.authenticated;
        this.authenticated = authenticated;
    }

    /** True also after a {@code RESET} has taken the authentication back. */
    public boolean hasEverAuthenticated() {
        return authenticated || everAuthenticated;
    }

    public int database() {
        return database;
    }

    public void setDatabase(int database) {
        this.database = database;
    }

    /** Empty for none. */
    public String name() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String libraryName() {
        return libraryName;
    }

    public void setLibraryName(String libraryName) {
        this.libraryName = libraryName;
    }

    public String libraryVersion() {
        return libraryVersion;
    }

    public void setLibraryVersion(String libraryVersion) {
        this.libraryVersion = libraryVersion;
    }

    /** Whether the connection is between {@code MULTI} and {@code EXEC}. */
    public boolean isQueuing() {
        return draft != null && draft.isQueuing();
    }

    public TransactionDraft draft() {
        if (draft == null) {
            draft = new TransactionDraft(quota);
        }
        return draft;
    }

    /** Forgets the watched keys and the queued commands. */
    public void dropDraft() {
        if (draft != null) {
            draft.release();
            draft = null;
        }
    }

    public Subscriber subscriber(Broker broker) {
        if (subscriber == null) {
            subscriber = new Subscriber(broker, quota, new SubscriberListener(this));
        }
        return subscriber;
    }

    public int subscriptionCount(TopicKind kind) {
        return subscriber == null ? 0 : subscriber.count(kind);
    }

    public boolean isSubscribed() {
        return subscriber != null && subscriber.isSubscribed();
    }

    /** Forgets the subscriptions, and the messages that wait. */
    public void dropSubscriptions() {
        if (subscriber != null) {
            subscriber.close();
            subscriber = null;
        }
    }

    /** Runs no more commands, and closes the connection once the replies so far are sent. */
    public void end() {
        ending = true;
        dropSubscriptions();
    }

    public boolean isEnding() {
        return ending;
    }

    /** From now on, every command but those that open and close a connection gets this error, and does not run. */
    public void refuseFromNowOn(String errorLine) {
        lastingRefusal = errorLine;
    }

    @Nullable
    public String lastingRefusal() {
        return lastingRefusal;
    }

    public PipelineFailure pipelineFailure() {
        return pipelineFailure;
    }

    /** Whether a parked reply keeps even forwarded commands waiting. */
    public boolean isHeldUp() {
        return !parked.isEmpty() && !parked.element().isForwarded();
    }

    public int parkedCount() {
        return parked.size();
    }

    /** Whether a blocking command waits, and keeps the connection's next commands waiting. */
    public boolean isBlocked() {
        return blocked != null;
    }

    public void setBlocked(@Nullable BlockedCommand command) {
        blocked = command;
    }

    /** Ends the wait of a blocking command with this reply. Returns false if there is none. */
    public boolean unblock(Consumer<Reply> ending) {
        BlockedCommand command = blocked;
        if (command != null) {
            command.end(ending);
        }
        return command != null;
    }

    public DeferredReply lastParked() {
        return parked.getLast();
    }

    public DeferredReply park() {
        DeferredReply place = new DeferredReply(this);
        parked.add(place);
        return place;
    }

    /** Forgets the place that a handler took before it threw. */
    public void unparkLast() {
        parked.removeLast().abandon();
    }

    /** Writes the parked replies whose turn has come, and the messages that wait. */
    public void writeParked() {
        while (!parked.isEmpty() && !channel.isCongested() && parked.element().writeParts()) {
            DeferredReply done = parked.remove();
            if (done.isBroken()) {
                close();
            } else {
                done.noteWritten();
            }
        }
        if (subscriber != null && (parked.isEmpty() || !parked.element().hasStarted())) {
            subscriber.writeMessages(reply, channel::isCongested);
        }
    }

    /** Asks the reply that is being sent in parts for more, if the client has taken enough. */
    public void onSent() {
        if (!parked.isEmpty() && reply.output().unsentBytes() < LOW_WATER_BYTES) {
            parked.element().askForMore();
        }
    }

    /** Gives up the parked replies: nobody will read them. */
    public void close() {
        end();
        dropDraft();
        if (blocked != null) {
            blocked.release();
        }
        while (!parked.isEmpty()) {
            parked.remove().abandon();
        }
    }
}
