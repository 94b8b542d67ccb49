package dev.tapekv.internal.command.keys;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.types.Keys.NEVER;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.ExpiryCondition;

/** Setting, reading and removing a key's expiry. */
public final class ExpiryCommands {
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
                call -> call.reply().flag(call.keys().persist(call.arg(1))));
    }

    private static void addForm(CommandTable table, String setter, String getter, ExpiryForm form) {
        table.add(setter, -3, WRITE, Keys.FIRST, call -> expire(call, form));
        table.add(getter, 2, READ, Keys.FIRST, call -> replyWithExpiry(call, form));
    }

    private static void expire(CommandContext call, ExpiryForm form) {
        ExpiryCondition condition = parseCondition(call.request());
        call.reply().flag(call.keys().expire(call.arg(1), form.parse(call, 2), condition));
    }

    private static void replyWithExpiry(CommandContext call, ExpiryForm form) {
        if (!call.keys().findAny(call.arg(1))) {
            call.reply().integer(-2);
        } else if (call.entry().expiresAtMillis() == NEVER) {
            call.reply().integer(-1);
        } else {
            call.reply().integer(form.express(call, call.entry().expiresAtMillis()));
        }
    }

    private static ExpiryCondition parseCondition(Request request) {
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
        if (ifEarlier) {
            return ifAny ? ExpiryCondition.IF_ANY_AND_EARLIER : ExpiryCondition.IF_EARLIER;
        }
        if (ifLater || ifAny) {
            return ifLater ? ExpiryCondition.IF_LATER : ExpiryCondition.IF_ANY;
        }
        return ifNone ? ExpiryCondition.IF_NONE : ExpiryCondition.ALWAYS;
    }
}
