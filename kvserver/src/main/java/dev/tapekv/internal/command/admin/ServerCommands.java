package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Settings;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.keys.Glob;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** What the server says about itself. */
public final class ServerCommands {
    private static final int MAX_CONFIG_ARGUMENTS = 256;
    private static final int MAX_SETTING_BYTES = 1024;

    private ServerCommands() {}

    public static void addTo(CommandTable table) {
        ResettableCounts counts = new ResettableCounts();
        Subcommands config = new Subcommands()
                .add("GET pattern...", -3, ServerCommands::configGet)
                .add("SET (name value)...", -4, ServerCommands::configSet)
                .add("RESETSTAT", 2, call -> {
                    counts.reset(call.server());
                    call.reply().ok();
                });
        table.add("info", -1, NONE, Keys.NONE, call -> Info.reply(call, counts), QUEUEABLE);
        table.add("config", -2, NONE, Keys.NONE, config, QUEUEABLE);
        table.add("time", 1, NONE, Keys.NONE, ServerCommands::time, QUEUEABLE);
        DiagnosticCommands.addTo(table);
        MemoryCommands.addTo(table);
    }

    /** The settings of Redis that tools ask about, with the values that describe this server. */
    public static Settings fixedSettings(int port, int maxClients, boolean evicts) {
        Settings settings = new Settings();
        settings.add("appendonly", "yes");
        settings.add("cluster-enabled", "no");
        settings.add("databases", Spaces.DATABASES);
        settings.add("latency-monitor-threshold", 0);
        settings.add("latency-tracking", "no");
        settings.add("maxclients", maxClients);
        settings.add("maxmemory", 0);
        settings.add("maxmemory-policy", evicts ? "allkeys-lru" : "noeviction");
        settings.add("port", port);
        settings.add("proto-max-bulk-len", Limits.MAX_VALUE_BYTES);
        settings.add("save", "");
        settings.add("timeout", 0);
        return settings;
    }

    private static void configSet(CommandContext call) {
        if (call.count() % 2 != 0 || call.count() - 2 > MAX_CONFIG_ARGUMENTS) {
            throw CommandException.wrongArity("config|set");
        }
        if (call.isInTransaction()) { // It could not be undone with the rest.
            throw new CommandException("ERR CONFIG SET is not allowed inside a transaction");
        }
        Map<String, String> changes = new LinkedHashMap<>();
        for (int i = 2; i < call.count(); i += 2) {
            String name = call.request().excerpt(i).toLowerCase(Locale.ROOT);
            if (call.request().length(i + 1) > MAX_SETTING_BYTES) {
                throw new CommandException("ERR the value of '" + name + "' is too long");
            }
            changes.put(name, call.arg(i + 1).toString());
        }
        call.server().settings().set(changes);
        call.reply().ok();
    }

    private static void configGet(CommandContext call) {
        if (call.count() - 2 > MAX_CONFIG_ARGUMENTS) {
            throw new CommandException("ERR CONFIG GET takes at most " + MAX_CONFIG_ARGUMENTS + " patterns");
        }
        for (int i = 2; i < call.count(); i++) {
            call.spendOnQuery(Glob.workBytesToCompile(call.arg(i)));
        }
        List<Glob> patterns = IntStream.range(2, call.count())
                .mapToObj(
                        index -> new Glob(Slice.of(call.request().excerpt(index).toLowerCase(Locale.ROOT))))
                .toList();
        Map<String, String> found = call.server().settings().values();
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
