package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.SlowLog;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import java.util.List;

/** {@code SLOWLOG} and {@code MONITOR}, and the questions that monitoring tools and GUIs ask of every server. */
final class DiagnosticCommands {
    private static final int DEFAULT_SLOW_ITEMS = 10;

    private DiagnosticCommands() {}

    static void addTo(CommandTable table) {
        Subcommands slowLog = new Subcommands()
                .add("GET [count]", -2, DiagnosticCommands::getSlow)
                .add("LEN", 2, call -> call.reply().integer(slowLog(call).size()))
                .add("RESET", 2, DiagnosticCommands::resetSlow);
        table.add("slowlog", -2, NONE, Keys.NONE, slowLog);
        table.add("monitor", 1, NONE, Keys.NONE, DiagnosticCommands::monitor);

        // As Redis answers with its latency monitor and tracking off, which is what CONFIG says of them.
        Handler none = call -> call.reply().array(0);
        Subcommands latency = new Subcommands()
                .add("LATEST", 2, none)
                .add("HISTORY event", 3, none)
                .add("HISTOGRAM [command...]", -2, call -> call.reply().map(0));
        table.add("latency", -2, NONE, Keys.NONE, latency);
        table.add("module", -2, NONE, Keys.NONE, new Subcommands().add("LIST", 2, none));
        Subcommands acl = new Subcommands()
                .add("WHOAMI", 2, call -> call.reply().bulk("default"))
                .add("USERS", 2, DiagnosticCommands::users);
        table.add("acl", -2, NONE, Keys.NONE, acl);
        table.add("role", 1, NONE, Keys.NONE, DiagnosticCommands::role);
        table.add("readonly", 1, NONE, Keys.NONE, call -> call.reply().ok());
        table.add("readwrite", 1, NONE, Keys.NONE, call -> call.reply().ok());
    }

    private static SlowLog slowLog(CommandContext call) {
        return call.server().activity().slowLog();
    }

    private static void getSlow(CommandContext call) {
        if (call.count() > 3) {
            throw CommandException.wrongArity("slowlog|get");
        }
        long count = call.count() == 3 ? call.request().integer(2) : DEFAULT_SLOW_ITEMS;
        if (count < -1) {
            throw new CommandException("ERR count should be greater than or equal to -1");
        }
        List<SlowLog.Item> items = slowLog(call).latest(count < 0 ? Long.MAX_VALUE : count);
        Reply reply = call.reply();
        reply.array(items.size());
        for (SlowLog.Item item : items) {
            reply.array(6);
            reply.integer(item.id());
            reply.integer(item.epochSeconds());
            reply.integer(item.micros());
            reply.array(item.arguments().size());
            item.arguments().forEach(argument -> reply.bulk(argument.getBytes(ISO_8859_1)));
            reply.bulk(item.address());
            reply.bulk(item.clientName());
        }
    }

    private static void resetSlow(CommandContext call) {
        slowLog(call).clear();
        call.reply().ok();
    }

    private static void monitor(CommandContext call) {
        call.reply().ok();
        call.server().activity().monitors().add(call.session());
    }

    private static void users(CommandContext call) {
        call.reply().array(1);
        call.reply().bulk("default");
    }

    /** Every server takes writes, which is what clients mean by a master. */
    private static void role(CommandContext call) {
        call.reply().array(3);
        call.reply().bulk("master");
        call.reply().integer(0);
        call.reply().array(0);
    }
}
