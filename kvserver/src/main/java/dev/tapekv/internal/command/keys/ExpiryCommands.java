package dev.tapekv.internal.command.keys;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.WriteAccess;

/** Setting, reading and removing a key's expiry. */
public final class ExpiryCommands {
    /** In place of the moment at which a key expires. */
    public static final long NEVER = 0;

    private ExpiryCommands() {}

    public static void addTo(CommandTable table) {
        addForm(table, "expire", "ttl", ExpiryForm.EX);
        addForm(table, "pexpire", "pttl", ExpiryForm.PX);
        addForm(table, "expireat", "expiretime", ExpiryForm.EXAT);
        addForm(table, "pexpireat", "pexpiretime", ExpiryForm.PXAT);
        table.add(
                "persist",
                2,
                WRITE,
                Keys.FIRST,
                call -> call.reply().flag(call.find(call.arg(1)) && persistFound(call)));
    }

    private static void addForm(CommandTable table, String setter, String getter, ExpiryForm form) {
        table.add(setter, -3, WRITE, Keys.FIRST, call -> expire(call, form));
        table.add(getter, 2, READ, Keys.FIRST, call -> replyWithExpiry(call, form));
    }

    /** Changes the expiry of the command's key, which was just found. A moment that has passed deletes it. */
    public static void expireFound(CommandContext call, long expiresAtMillis) {
        WriteAccess store = call.writer();
        if (expiresAtMillis <= store.now()) {
            store.delete(call.arg(1));
        } else {
            store.putCopy(call.arg(1), call.entry(), expiresAtMillis);
        }
    }

    /** Returns whether the command's key, which was just found, had an expiry to remove. */
    public static boolean persistFound(CommandContext call) {
        boolean expires = call.entry().expiresAtMillis() != NEVER;
        if (expires) {
            call.writer().putCopy(call.arg(1), call.entry(), NEVER);
        }
        return expires;
    }

    private static void expire(CommandContext call, ExpiryForm form) {
        Condition condition = Condition.parse(call.request());
        long expiresAtMillis = form.parse(call, 2);
        boolean applies =
                call.find(call.arg(1)) && condition.allows(call.entry().expiresAtMillis(), expiresAtMillis);
        if (applies) {
            expireFound(call, expiresAtMillis);
        }
        call.reply().flag(applies);
    }

    private static void replyWithExpiry(CommandContext call, ExpiryForm form) {
        if (!call.find(call.arg(1))) {
            call.reply().integer(-2);
        } else if (call.entry().expiresAtMillis() == NEVER) {
            call.reply().integer(-1);
        } else {
            call.reply().integer(form.express(call, call.entry().expiresAtMillis()));
        }
    }

    private record Condition(boolean ifNone, boolean ifAny, boolean ifLater, boolean ifEarlier) {
        static Condition parse(Request request) {
            boolean ifNone = false;
            boolean ifAny = false;
            boolean ifLater = false;
            boolean ifEarlier = false;
            for (int i = 3; i < request.count(); i++) {
                if (request.is(i, "nx")) {
                    ifNone = true;
                } else if (request.is(i, "xx")) {
                    ifAny = true;
                } else if (request.is(i, "gt")) {
                    ifLater = true;
                } else if (request.is(i, "lt")) {
                    ifEarlier = true;
                } else {
                    throw new CommandException("ERR Unsupported option " + request.excerpt(i));
                }
            }
            if (ifNone && (ifAny || ifLater || ifEarlier)) {
                throw new CommandException("ERR NX and XX, GT or LT options at the same time are not compatible");
            }
            if (ifLater && ifEarlier) {
                throw new CommandException("ERR GT and LT options at the same time are not compatible");
            }
            return new Condition(ifNone, ifAny, ifLater, ifEarlier);
        }

        boolean allows(long oldMillis, long newMillis) {
            if (oldMillis == NEVER) {
                return !ifAny && !ifLater;
            }
            return !ifNone && (!ifLater || newMillis > oldMillis) && (!ifEarlier || newMillis < oldMillis);
        }
    }
}
