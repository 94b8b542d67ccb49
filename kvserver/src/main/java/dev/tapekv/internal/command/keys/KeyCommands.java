package dev.tapekv.internal.command.keys;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.types.collection.KeyCopy;

/** Keys, whatever their values: presence, deletion, copying and renaming. */
public final class KeyCommands {
    private static final Keys TWO = new Keys(1, 2, 1);

    private KeyCommands() {}

    public static void addTo(CommandTable table) {
        table.add("del", -2, WRITE, Keys.ALL, KeyCommands::del);
        table.add("unlink", -2, WRITE, Keys.ALL, KeyCommands::del);
        table.add("exists", -2, READ, Keys.ALL, KeyCommands::exists);
        table.add("touch", -2, READ, Keys.ALL, KeyCommands::exists);
        table.add(
                "type",
                2,
                READ,
                Keys.FIRST,
                call -> call.reply()
                        .simple(
                                call.keys().findAny(call.arg(1))
                                        ? call.entry().type().redisName()
                                        : "none"));
        table.add("rename", 3, WRITE, TWO, KeyCommands::rename);
        table.add("renamenx", 3, WRITE, TWO, call -> call.reply().flag(move(call, false)));
        table.add("copy", -3, WRITE, TWO, KeyCommands::copy);
        table.add(FeatureLevel.EFFECTS, "move", 3, WRITE, Keys.FIRST, KeyCommands::moveToDatabase);
        table.add("flushdb", -1, WRITE, Keys.NONE, call -> flush(call, false));
        table.add("flushall", -1, WRITE, Keys.NONE, call -> flush(call, true));
    }

    /** The number of a database, in an argument. */
    public static int database(CommandContext call, int index) {
        long number = call.request().integer(index);
        if (number != (int) number) {
            throw new CommandException(
                    "ERR value is out of range, value must between " + Integer.MIN_VALUE + " and " + Integer.MAX_VALUE);
        }
        if (number < 0 || number >= Spaces.DATABASES) {
            throw new CommandException("ERR DB index is out of range");
        }
        if (number != 0 && (call.command().usesStore() || call.isInTransaction())) {
            FeatureLevel.of(call.reader()).require(FeatureLevel.EFFECTS, "a database other than 0");
        }
        return (int) number;
    }

    private static void del(CommandContext call) {
        if (call.count() == 2) {
            deleteEach(call); // One write is atomic without a group, and its commit record.
        } else {
            call.atomically(KeyCommands::deleteEach);
        }
    }

    private static void deleteEach(CommandContext call) {
        int deleted = 0;
        for (int i = 1; i < call.count(); i++) {
            deleted += call.keys().delete(call.arg(i)) ? 1 : 0;
        }
        call.reply().integer(deleted);
    }

    private static void exists(CommandContext call) {
        int found = 0;
        for (int i = 1; i < call.count(); i++) {
            found += call.keys().findAny(call.arg(i)) ? 1 : 0;
        }
        call.reply().integer(found);
    }

    private static void rename(CommandContext call) {
        move(call, true);
        call.reply().ok();
    }

    private static boolean move(CommandContext call, boolean replace) {
        return call.keys().rename(call.arg(1), call.arg(2), replace);
    }

    private static void copy(CommandContext call) {
        Request request = call.request();
        boolean replace = false;
        int database = call.database();
        int index = 3;
        while (index < request.count()) {
            if (request.is(index, "replace")) {
                replace = true;
            } else if (request.is(index, "db") && index + 1 < request.count()) {
                database = database(call, ++index);
            } else {
                throw CommandException.syntax();
            }
            index++;
        }
        call.reply().flag(KeyCopy.copy(call.keys(), call.arg(1), target(call, 2, database), replace));
    }

    private static void moveToDatabase(CommandContext call) {
        Slice target = target(call, 1, database(call, 2));
        call.reply().flag(call.keys().findAny(call.arg(1)) && call.keys().rename(call.arg(1), target, false));
    }

    private static Slice target(CommandContext call, int index, int database) {
        Slice target = call.arg(index).copy().inSpace(database);
        if (target.sameKey(call.arg(1))) {
            throw new CommandException("ERR source and destination objects are the same");
        }
        return target;
    }

    private static void flush(CommandContext call, boolean all) {
        Request request = call.request();
        if (request.count() > 2 || (request.count() == 2 && !request.is(1, "sync") && !request.is(1, "async"))) {
            throw CommandException.syntax();
        }
        if (all) {
            call.keys().clearAll();
        } else {
            call.keys().clear(call.database());
        }
        call.reply().ok();
    }
}
