package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.keys.Glob;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What the server says about itself. */
public final class ServerCommands {
    private static final int MAX_CONFIG_PATTERNS = 256;

    private ServerCommands() {}

    public static void addTo(CommandTable table) {
        Subcommands config = new Subcommands().add("GET pattern...", -3, ServerCommands::configGet);
        table.add("info", -1, NONE, Keys.NONE, Info::reply, QUEUEABLE);
        table.add("config", -2, NONE, Keys.NONE, config, QUEUEABLE);
        table.add("time", 1, NONE, Keys.NONE, ServerCommands::time, QUEUEABLE);
    }

    /** The settings of Redis that tools ask about, with the values that describe this server. */
    private static Map<String, String> settings(ServerContext server) {
        return new TreeMap<>(Map.of(
                "appendonly", "yes",
                "cluster-enabled", "no",
                "databases", Integer.toString(Spaces.DATABASES),
                "maxmemory", "0",
                "maxmemory-policy", "noeviction",
                "notify-keyspace-events", "",
                "port", Integer.toString(server.port()),
                "proto-max-bulk-len", Integer.toString(Limits.MAX_VALUE_BYTES),
                "save", "",
                "timeout", "0"));
    }

    private static void configGet(CommandContext call) {
        if (call.count() - 2 > MAX_CONFIG_PATTERNS) {
            throw new CommandException("ERR CONFIG GET takes at most " + MAX_CONFIG_PATTERNS + " patterns");
        }
        for (int i = 2; i < call.count(); i++) {
            call.spendOnQuery(Glob.workBytesToCompile(call.arg(i)));
        }
        List<Glob> patterns = IntStream.range(2, call.count())
                .mapToObj(
                        index -> new Glob(Slice.of(call.request().excerpt(index).toLowerCase(Locale.ROOT))))
                .toList();
        Map<String, String> found = settings(call.server());
        found.keySet().removeIf(name -> patterns.stream().noneMatch(pattern -> pattern.matches(Slice.of(name))));
        call.reply().map(found.size());
        found.forEach((name, value) -> {
            call.reply().bulk(name);
            call.reply().bulk(value);
        });
    }

    private static void time(CommandContext call) {
        Instant now = Instant.now();
        call.reply().array(2);
        call.reply().bulk(Long.toString(now.getEpochSecond()));
        call.reply().bulk(Integer.toString(now.getNano() / 1000));
    }
}
