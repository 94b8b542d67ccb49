package dev.tapekv.internal.command;

import dev.tapekv.WrongTypeException;
import dev.tapekv.internal.UpgradePendingException;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.pubsub.Message;
import dev.tapekv.internal.pubsub.PendingMessages;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.Strings;
import dev.tapekv.internal.types.WorkLimit;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.members.HashValue;
import dev.tapekv.internal.types.members.SetValue;
import dev.tapekv.internal.types.members.SortedSetValue;
import dev.tapekv.internal.types.stream.StreamValue;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a handler works with. One instance serves call after call, so nothing in it may be kept. */
@SuppressWarnings("NullAway.Init") // Each run sets the fields before a handler can read them.
public final class CommandContext {
    private final @Nullable ServerContext server;
    private final Consumer<Throwable> onFailure;
    private final Keys keys = new Keys();
    private final Strings strings = new Strings(keys);
    private final HashValue hash = new HashValue(keys);
    private final SetValue set = new SetValue(keys);
    private final SortedSetValue sortedSet = new SortedSetValue(keys);
    private final PendingMessages messages;
    private final ListValue list = new ListValue(keys);
    private final StreamValue stream = new StreamValue(keys);
    private final Consumer<Element> elementWriter = this::write;
    private long queryWorkBytes;
    private boolean inTransaction;
    private Session session;
    private Reply reply;
    private Command command;
    private Request request;

    public CommandContext(ServerContext server) {
        this(server, failure -> {});
    }

    /** @param onFailure sees what a command throws, before that becomes an error reply */
    public CommandContext(ServerContext server, Consumer<Throwable> onFailure) {
        this(server, server.budget(), onFailure);
        keys.countIn(server.metrics().tcp().lookups());
    }

    private CommandContext(@Nullable ServerContext server, MemoryBudget budget, Consumer<Throwable> onFailure) {
        this.server = server;
        this.onFailure = onFailure;
        messages = new PendingMessages(budget);
    }

    /** A context that is good only for {@link #read}. */
    public static CommandContext withoutServer(Session session, Reply reply) {
        CommandContext call = new CommandContext(null, MemoryBudget.ofHeap(), failure -> {});
        call.session = session;
        call.reply = reply;
        return call;
    }

    /** Runs the handler of a command that needs nothing but the keys. What that throws is the caller's to deal with. */
    public void read(ReadAccess access, Command next, Request arguments) {
        keys.work().reset();
        setAccess(access);
        try {
            select(next, arguments);
            next.handler().run(this);
        } finally {
            setAccess(null);
        }
    }

    String errorLineFor(Throwable failure) {
        onFailure.accept(failure);
        return ErrorReplies.lineFor(failure);
    }

    /** Says whose commands follow. */
    public void setSession(Session session) {
        this.session = session;
        reply = session.reply();
    }

    /** Gives the following commands a lock that the caller holds, or none. Write commands need a WriteAccess. */
    public void setAccess(@Nullable ReadAccess access) {
        keys.use(access);
    }

    /**
     * Runs a command, and replies with an error if it throws. Returns false if it has done nothing, because the keys are
     * yet to be put in order: the session is then parked until the command is worth running again.
     */
    public boolean run(Command next, Request arguments) {
        long start = reply.position();
        int parkedBefore = session.parkedCount();
        keys.work().reset();
        queryWorkBytes = 0;
        try {
            select(next, arguments);
            runHandler(next);
            if (messages.count() > 0) {
                messages.drainTo(message -> MessageRelay.send(server(), message));
            }
        } catch (RuntimeException | OutOfMemoryError | InternalError e) { // InternalError: a mapped read faulted.
            if (session.parkedCount() > parkedBefore) {
                session.unparkLast();
            }
            reply.truncate(start);
            messages.truncate(0);
            if (e instanceof DataNotReadyException notReady) {
                DeferredReply pause = session.park();
                var unused = notReady.ready().thenRun(() -> pause.finish(nothing -> {}));
                return false;
            }
            server().activity().failed(arguments);
            reply.error(errorLineFor(e));
        }
        return true;
    }

    /**
     * Runs a command as a part of the running one, which holds the lock for it and bears its work. The command's own error
     * goes to {@code target}. Any other failure is thrown, and should undo the whole.
     */
    public void runNested(Command inner, Request arguments, Reply target) {
        Command outer = command;
        Request outerArguments = request;
        Reply outerReply = reply;
        boolean wasInTransaction = inTransaction;
        long start = target.position();
        select(inner, arguments);
        reply = target;
        inTransaction = true;
        try {
            runHandler(inner);
        } catch (CommandException | WrongTypeException | UpgradePendingException e) {
            target.truncate(start);
            server().activity().failed(arguments);
            target.error(ErrorReplies.lineFor(e));
        } finally {
            select(outer, outerArguments);
            reply = outerReply;
            inTransaction = wasInTransaction;
        }
        server().activity().calledNested(session, arguments);
    }

    private void runHandler(Command running) {
        RecentWrites recent = server().recentWrites();
        if (recent.isOn() && running.access() == Command.Access.WRITE && keys.reader() instanceof WriteAccess store) {
            long before = store.lastVersion();
            recent.forgetAfter(before);
            running.handler().run(this);
            recent.note(before, store.lastVersion(), running.name());
        } else {
            running.handler().run(this);
        }
    }

    /** If so, the store's lock is held, and the command cannot {@link #park}. */
    public boolean isInTransaction() {
        return inTransaction;
    }

    /** Looks a string up, into {@link #entry}. */
    public boolean find(Slice key) {
        return keys.find(key);
    }

    /** A {@link #find} for a command that does nothing with the entry but give it to {@link Reply#value}. */
    public boolean findToSend(Slice key) {
        boolean found = reply.checksValues() ? keys.findUnchecked(key) : keys.find(key);
        if (found) {
            keys.chargeChunks();
        }
        return found;
    }

    /** Counts bytes that the command goes through, and stops it, or its transaction, before it stalls the actor. */
    public void spend(long bytes) {
        keys.work().spend(bytes);
    }

    /** Like {@link #spend}, for a search or a report. Its cost differs among replicas, so it fails alone and undoes no write. */
    public void spendOnQuery(long bytes) {
        queryWorkBytes += bytes;
        if (inTransaction && queryWorkBytes > WorkLimit.MAX_BYTES / 4) {
            throw new CommandException("LIMIT a transaction may search and report only so much; send this outside it");
        }
    }

    /** About how many bytes the command that has just run went through. */
    public long takeWorkBytes() {
        long bytes = keys.work().spentBytes() + queryWorkBytes;
        Entry entry = keys.entry();
        if (entry.isLarge()
                && !entry.isChunked()) { // It was read even if it proved expired or damaged, and so was not counted.
            bytes = Math.max(bytes, entry.valueLength());
            entry.clear();
        }
        return bytes;
    }

    /** Publishes a message once the command has succeeded, with the transaction or script that it is part of. */
    public void publish(Message message) {
        messages.add(message);
    }

    /** Runs {@code body} as a group: if it throws, none of its writes and messages remain. */
    public void atomically(Command.Handler body) {
        WriteAccess store = writer();
        int messagesBefore = messages.count();
        store.begin();
        try {
            body.run(this);
            store.commit();
        } catch (RuntimeException | Error e) {
            store.rollback();
            messages.truncate(messagesBefore);
            throw e;
        }
    }

    public void select(Command next, Request arguments) {
        command = next;
        request = arguments;
        keys.countLookups(next.access() == Command.Access.READ);
        arguments.setDatabase(database());
    }

    public ServerContext server() {
        return Objects.requireNonNull(server);
    }

    /** The one that the connection has selected. {@link #arg} gives keys in it. */
    public int database() {
        return session.database();
    }

    public Session session() {
        return session;
    }

    public Command command() {
        return command;
    }

    public Request request() {
        return request;
    }

    public Reply reply() {
        return reply;
    }

    /** The number of arguments, with the command's name. */
    public int count() {
        return request.count();
    }

    public Slice arg(int index) {
        return request.arg(index);
    }

    /** A reusable place for the result of a lookup. */
    public Entry entry() {
        return keys.entry();
    }

    public Keys keys() {
        return keys;
    }

    public Strings strings() {
        return strings;
    }

    public HashValue hash() {
        return hash;
    }

    public SetValue set() {
        return set;
    }

    public SortedSetValue sortedSet() {
        return sortedSet;
    }

    public ListValue list() {
        return list;
    }

    public StreamValue stream() {
        return stream;
    }

    /** Writes each element that it is given to the reply. */
    public Consumer<Element> elementWriter() {
        return elementWriter;
    }

    private void write(Element element) {
        element.writeTo(reply);
    }

    public ReadAccess reader() {
        return keys.reader();
    }

    public WriteAccess writer() {
        return keys.writer();
    }

    /** Whether a command that does not {@linkplain Command.Trait#NEEDS_CONNECTION need its connection} may {@link #park}. */
    public boolean mayPark() {
        return !inTransaction && server != null && !CommandForwarder.of(server).isClustered();
    }

    /** Leaves the reply for later. The connection's next commands wait until it is finished. */
    public DeferredReply park() {
        if (inTransaction) {
            throw TransactionCommands.notAllowed(command);
        }
        return session.park();
    }
}
