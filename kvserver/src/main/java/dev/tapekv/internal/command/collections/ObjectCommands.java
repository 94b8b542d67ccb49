package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Decimals;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;

/** {@code OBJECT}: how a value is stored, in the words that Redis has for its nearest form. */
public final class ObjectCommands {
    private static final int MAX_EMBSTR_BYTES = 44;

    private ObjectCommands() {}

    public static void addTo(CommandTable table) {
        Subcommands subcommands = new Subcommands()
                .add("ENCODING key", 3, ifPresent(call -> call.reply().bulk(encoding(call.entry()))))
                .add("REFCOUNT key", 3, ifPresent(call -> call.reply().integer(1)))
                .add("IDLETIME key (not supported)", 3, ifPresent(ObjectCommands::refuseUsage))
                .add("FREQ key (not supported)", 3, ifPresent(ObjectCommands::refuseUsage));
        new Rows(table).read("object", -2, new Keys(2, 2, 1), subcommands);
    }

    private static Handler ifPresent(Handler handler) {
        return call -> {
            if (call.keys().findAny(call.arg(2))) {
                handler.run(call);
            } else {
                call.reply().nil();
            }
        };
    }

    private static void refuseUsage(CommandContext call) {
        throw new CommandException("ERR TapeKV does not record when or how often a key is read");
    }

    private static String encoding(Entry entry) {
        return switch (entry.type()) {
            case STRING -> entry.valueLength() > MAX_EMBSTR_BYTES ? "raw" : isInteger(entry.value()) ? "int" : "embstr";
            case HASH, SET -> entry.hasParts() ? "hashtable" : "listpack";
            case SORTED_SET -> entry.hasParts() ? "skiplist" : "listpack";
            case LIST -> entry.hasParts() ? "quicklist" : "listpack";
            case STREAM -> "stream";
        };
    }

    private static boolean isInteger(Slice value) {
        try {
            Decimals.parse(value);
            return true;
        } catch (CommandException e) {
            return false;
        }
    }
}
