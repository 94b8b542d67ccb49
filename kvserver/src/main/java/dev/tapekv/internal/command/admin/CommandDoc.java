package dev.tapekv.internal.command.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code COMMAND DOCS} says of a command. The words are in {@code commands.txt}. */
record CommandDoc(String summary, String group, List<Argument> arguments) {
    private static final Map<String, CommandDoc> ROWS = readRows();

    static CommandDoc of(Command command) {
        CommandDoc row = ROWS.get(command.name());
        if (row != null) {
            return row;
        }
        String syntax = (command.keys().first() == 1 ? "key" : "argument")
                + " argument".repeat(Math.max(0, Math.abs(command.arity()) - 2));
        return new CommandDoc(
                "See docs/commands.md.",
                command.usesStore() ? "generic" : "server",
                Argument.parse(
                        (Math.abs(command.arity()) > 1 ? syntax : "") + (command.arity() < 0 ? " [argument...]" : "")));
    }

    private static Map<String, CommandDoc> readRows() {
        try (InputStream file = requireNonNull(CommandDoc.class.getResourceAsStream("commands.txt"))) {
            Map<String, CommandDoc> rows = new HashMap<>();
            String group = "";
            for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
                if (line.startsWith("@")) {
                    group = line.substring(1);
                } else if (!line.isBlank() && !line.startsWith("#")) {
                    String[] sides = line.split(": ", 2);
                    rows.put(firstWord(sides[0]), new CommandDoc(sides[1], group, argumentsIn(sides[0])));
                }
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String firstWord(String usage) {
        return usage.split(" ", 2)[0];
    }

    private static List<Argument> argumentsIn(String usage) {
        return Argument.parse(usage.substring(firstWord(usage).length()));
    }

    void describe(Reply reply, Command command) {
        if (!(command.handler() instanceof Subcommands subcommands)) {
            describeAs(reply, arguments);
            return;
        }
        start(reply, 1);
        reply.bulk("subcommands");
        reply.map(subcommands.usages().size());
        for (String usage : subcommands.usages()) {
            reply.bulk(command.name() + "|" + firstWord(usage).toLowerCase(Locale.ROOT));
            describeAs(reply, argumentsIn(usage));
        }
    }

    private void describeAs(Reply reply, List<Argument> syntax) {
        start(reply, syntax.isEmpty() ? 0 : 1);
        if (!syntax.isEmpty()) {
            Argument.describeAll(reply, syntax);
        }
    }

    private void start(Reply reply, int moreFields) {
        reply.map(2 + moreFields);
        reply.bulk("summary");
        reply.bulk(summary);
        reply.bulk("group");
        reply.bulk(group);
    }
}
