package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code COMMAND}: the command table, as clients and {@code redis-cli} read it. */
public final class IntrospectionCommands {
    private IntrospectionCommands() {}

    public static void addTo(CommandTable table) {
        Subcommands subcommands = new Subcommands()
                .add("COUNT", 2, call -> call.reply().integer(table.all().size()))
                .add("LIST", 2, IntrospectionCommands::list)
                .add("INFO [command...]", -2, IntrospectionCommands::info)
                .add("DOCS [command...]", -2, IntrospectionCommands::docs)
                .add("GETKEYS command [argument...]", -3, IntrospectionCommands::getKeys);
        Handler handler = call -> {
            if (call.count() == 1) {
                info(call);
            } else {
                subcommands.run(call);
            }
        };
        table.add("command", -1, NONE, Keys.NONE, handler, QUEUEABLE);
    }

    private static void list(CommandContext call) {
        List<Command> commands = call.server().commands().all();
        call.reply().array(commands.size());
        commands.forEach(command -> call.reply().bulk(command.name()));
    }

    private static void info(CommandContext call) {
        CommandTable table = call.server().commands();
        if (call.count() <= 2) {
            call.reply().array(table.all().size());
            table.all().forEach(command -> describe(call.reply(), command));
            return;
        }
        call.reply().array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            Command command = table.find(call.request(), i);
            if (command == null) {
                call.reply().nil();
            } else {
                describe(call.reply(), command);
            }
        }
    }

    private static void describe(Reply reply, Command command) {
        reply.array(10);
        reply.bulk(command.name());
        reply.integer(command.arity());
        boolean movableKeys = command.keys().finder() != null;
        reply.set(movableKeys ? 2 : 1);
        reply.simple(
                switch (command.access()) {
                    case OPEN -> "no_auth";
                    case NONE -> "fast";
                    case READ -> "readonly";
                    case WRITE -> "write";
                });
        if (movableKeys) {
            reply.simple("movablekeys");
        }
        reply.integer(command.keys().first());
        reply.integer(command.keys().last());
        reply.integer(command.keys().step());
        reply.set(0); // ACL categories
        reply.set(0); // tips
        List<KeySpec> specs = KeySpec.of(command);
        reply.array(specs.size());
        specs.forEach(spec -> spec.describe(reply, command.access() == Command.Access.WRITE));
        reply.set(0); // subcommands
    }

    private static void docs(CommandContext call) {
        CommandTable table = call.server().commands();
        List<Command> commands = call.count() == 2
                ? table.all()
                : IntStream.range(2, call.count())
                        .boxed()
                        .flatMap(index -> Stream.ofNullable(table.find(call.request(), index)))
                        .distinct()
                        .toList();
        Reply reply = call.reply();
        reply.map(commands.size());
        for (Command command : commands) {
            reply.bulk(command.name());
            CommandDoc.of(command).describe(reply, command);
        }
    }

    private static void getKeys(CommandContext call) {
        Request request = call.request().part(2, call.count() - 2);
        Command command = call.server().commands().find(request, 0);
        if (command == null) {
            throw new CommandException("ERR Invalid command specified");
        }
        if (command.keys().equals(Keys.NONE)) {
            throw new CommandException("ERR The command has no key arguments");
        }
        if (!command.accepts(request.count())) {
            throw new CommandException("ERR Invalid number of arguments specified for command");
        }
        List<Slice> keys = command.keys().of(request);
        call.reply().array(keys.size());
        keys.forEach(call.reply()::bulk);
    }
}
