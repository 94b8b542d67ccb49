package dev.tapekv.internal.command;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.command.Command.Trait.IMMEDIATE;
import static dev.tapekv.internal.command.Command.Trait.NEEDS_CONNECTION;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;
import static dev.tapekv.internal.command.Command.Trait.UNQUEUEABLE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.command.session.TransactionDraft;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.support.DataNotReadyException;
import org.jspecify.annotations.Nullable;

/** Transactions: watching keys, queuing commands, and running them as one. */
public final class TransactionCommands {
    private TransactionCommands() {}

    public static void addTo(CommandTable table) {
        table.add("multi", 1, NONE, Keys.NONE, TransactionCommands::multi);
        table.add("exec", 1, WRITE, Keys.NONE, TransactionCommands::exec, IMMEDIATE);
        table.add("discard", 1, NONE, Keys.NONE, TransactionCommands::discard, IMMEDIATE);
        table.add("watch", -2, READ, Keys.ALL, TransactionCommands::watch, UNQUEUEABLE, NEEDS_CONNECTION);
        table.add("unwatch", 1, NONE, Keys.NONE, TransactionCommands::unwatch, QUEUEABLE);
    }

    public static boolean isExec(Command command) {
        return command.name().equals("exec");
    }

    static CommandException notAllowed(Command command) {
        return new CommandException("ERR Command '" + command.name() + "' not allowed inside a transaction");
    }

    /** Takes the place of a command's handler between {@code MULTI} and {@code EXEC}. */
    public static void queue(Session session, Command command, Request request) {
        try {
            if (!command.isQueueable()) {
                throw notAllowed(command);
            }
            session.draft().queue(request);
        } catch (RuntimeException | OutOfMemoryError e) {
            refuse(session, command, ErrorReplies.lineFor(e));
            return;
        }
        session.reply().simple("QUEUED");
    }

    /** Replies to a command that cannot run, and sees to it that no transaction goes ahead as if it had. */
    public static void refuse(Session session, @Nullable Command command, String errorLine) {
        if (command != null && isExec(command)) {
            session.dropDraft();
            session.reply().error(Transaction.discardedBecause(errorLine));
            return;
        }
        if (session.isQueuing()) {
            session.draft().doom();
        } else if (command != null && command.name().equals("watch") && !isClientsMistake(errorLine)) {
            session.draft().failWatch();
        }
        session.reply().error(errorLine);
    }

    private static boolean isClientsMistake(String errorLine) {
        return errorLine.startsWith("ERR wrong number") || errorLine.startsWith("NOAUTH");
    }

    /** Ends the connection's transaction and returns it, or throws the error that {@code EXEC} gets in its place. */
    public static Transaction take(Session session) {
        try {
            return session.draft().finish(Transaction::new);
        } finally {
            endTransaction(session);
        }
    }

    private static void multi(CommandContext call) {
        call.reply().ok();
        call.session().draft().startQueuing();
    }

    private static void exec(CommandContext call) {
        try {
            call.session().draft().finish(Transaction::new).run(call);
        } catch (DataNotReadyException runsAgain) {
            throw runsAgain;
        } catch (RuntimeException | Error e) {
            endTransaction(call.session());
            throw e;
        }
        endTransaction(call.session());
    }

    /** A stray {@code EXEC} leaves the watches alone. */
    private static void endTransaction(Session session) {
        if (session.isQueuing()) {
            session.dropDraft();
        }
    }

    private static void discard(CommandContext call) {
        if (!call.session().isQueuing()) {
            throw new CommandException("ERR DISCARD without MULTI");
        }
        call.session().dropDraft();
        call.reply().ok();
    }

    private static void watch(CommandContext call) {
        TransactionDraft draft = call.session().draft();
        call.keys().countLookups(false);
        try {
            for (int i = 1; i < call.count(); i++) {
                draft.watch(call.arg(i), call.keys(), call.server().store());
            }
        } catch (RuntimeException | Error e) {
            draft.failWatch();
            throw e;
        }
        call.reply().ok();
    }

    private static void unwatch(CommandContext call) {
        if (!call.isInTransaction()) {
            call.session().dropDraft();
        }
        call.reply().ok();
    }
}
