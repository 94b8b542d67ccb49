package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.keys.ExpiryCommands;
import dev.tapekv.internal.command.keys.ExpiryForm;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;

/** Reading and writing whole values. */
public final class StringCommands {
    private final SetOptions options = new SetOptions();

    private StringCommands() {}

    public static void addTo(CommandTable table) {
        StringCommands commands = new StringCommands();
        table.add("get", 2, READ, Keys.FIRST, call -> get(call, 1));
        table.add("mget", -2, READ, Keys.ALL, StringCommands::mget);
        table.add("getdel", 2, WRITE, Keys.FIRST, StringCommands::getDel);
        table.add("getex", -2, WRITE, Keys.FIRST, commands::getEx);
        table.add("getset", 3, WRITE, Keys.FIRST, StringCommands::getSet);
        table.add("set", -3, WRITE, Keys.FIRST, commands::set);
        table.add("setnx", 3, WRITE, Keys.FIRST, StringCommands::setNx);
        table.add("setex", 4, WRITE, Keys.FIRST, call -> setEx(call, ExpiryForm.EX));
        table.add("psetex", 4, WRITE, Keys.FIRST, call -> setEx(call, ExpiryForm.PX));
        table.add("mset", -3, WRITE, Keys.PAIRS, StringCommands::mset);
        table.add("msetnx", -3, WRITE, Keys.PAIRS, StringCommands::msetNx);
        table.add("delifeq", 3, WRITE, Keys.FIRST, StringCommands::delIfEq);
    }

    /** Gives the command's key a value that is derived from the one just looked up, whose expiry and media type stay. */
    static void update(CommandContext call, boolean found, Slice value) {
        if (found) {
            call.writer()
                    .put(
                            call.arg(1),
                            value,
                            call.entry().expiresAtMillis(),
                            call.entry().mediaType());
        } else {
            call.writer().put(call.arg(1), value);
        }
    }

    /** Returns whether the key was found. */
    private static boolean replyWithValue(CommandContext call) {
        boolean found = call.find(call.arg(1));
        if (found) {
            call.reply().value(call.entry());
        } else {
            call.reply().nil();
        }
        return found;
    }

    private static void get(CommandContext call, int keyIndex) {
        if (call.findToSend(call.arg(keyIndex))) {
            call.reply().value(call.entry());
        } else {
            call.reply().nil();
        }
    }

    private static void mget(CommandContext call) {
        call.reply().array(call.count() - 1);
        for (int i = 1; i < call.count(); i++) {
            get(call, i);
        }
    }

    private static void getDel(CommandContext call) {
        if (replyWithValue(call)) {
            call.writer().delete(call.arg(1));
        }
    }

    private void getEx(CommandContext call) {
        options.parseGetEx(call.request());
        long expiresAtMillis = options.expiresAtMillis(call);
        boolean found = replyWithValue(call);
        if (found && expiresAtMillis != ExpiryCommands.NEVER) {
            ExpiryCommands.expireFound(call, expiresAtMillis);
        } else if (found && options.hasExpiryFlag) {
            ExpiryCommands.persistFound(call);
        }
    }

    private static void getSet(CommandContext call) {
        replyWithValue(call);
        call.writer().put(call.arg(1), call.arg(2));
    }

    private void set(CommandContext call) {
        if (call.count() == 3) {
            call.writer().put(call.arg(1), call.arg(2));
            call.reply().ok();
        } else {
            setWithOptions(call);
        }
    }

    private void setWithOptions(CommandContext call) {
        options.parseSet(call.request());
        long expiresAtMillis = options.expiresAtMillis(call);
        boolean needsOld = options.hasExpiryFlag || options.condition != SetOptions.Condition.ALWAYS;
        boolean found = options.returnsOld ? replyWithValue(call) : needsOld && call.find(call.arg(1));
        boolean applies = switch (options.condition) {
            case ALWAYS -> true;
            case IF_ABSENT -> !found;
            case IF_PRESENT -> found;
            case IF_EQUAL -> found && hasValue(call.entry(), call.arg(options.expectedIndex));
        };
        if (applies) {
            put(call, call.arg(2), found && options.hasExpiryFlag ? call.entry().expiresAtMillis() : expiresAtMillis);
        }
        if (options.returnsOld) {
            return;
        }
        if (applies) {
            call.reply().ok();
        } else {
            call.reply().nil();
        }
    }

    private static void setNx(CommandContext call) {
        boolean absent = !call.find(call.arg(1));
        if (absent) {
            call.writer().put(call.arg(1), call.arg(2));
        }
        call.reply().flag(absent);
    }

    private static void setEx(CommandContext call, ExpiryForm form) {
        put(call, call.arg(3), form.parsePositive(call, 2));
        call.reply().ok();
    }

    private static void put(CommandContext call, Slice value, long expiresAtMillis) {
        WriteAccess store = call.writer();
        if (expiresAtMillis != ExpiryCommands.NEVER && expiresAtMillis <= store.now()) {
            store.delete(call.arg(1));
        } else {
            store.put(call.arg(1), value, expiresAtMillis, null);
        }
    }

    private static void mset(CommandContext call) {
        requirePairs(call);
        call.atomically(StringCommands::putPairs);
        call.reply().ok();
    }

    private static void msetNx(CommandContext call) {
        requirePairs(call);
        boolean allAbsent = true;
        for (int i = 1; i < call.count() && allAbsent; i += 2) {
            allAbsent = !call.find(call.arg(i));
        }
        if (allAbsent) {
            call.atomically(StringCommands::putPairs);
        }
        call.reply().flag(allAbsent);
    }

    private static void requirePairs(CommandContext call) {
        if (call.count() % 2 == 0) {
            throw CommandException.wrongArity(call.command().name());
        }
    }

    private static void putPairs(CommandContext call) {
        for (int i = 1; i < call.count(); i += 2) {
            call.writer().put(call.arg(i), call.arg(i + 1));
        }
    }

    private static void delIfEq(CommandContext call) {
        boolean equal = call.find(call.arg(1)) && hasValue(call.entry(), call.arg(2));
        call.reply().flag(equal && call.writer().delete(call.arg(1)));
    }

    private static boolean hasValue(Entry entry, Slice expected) {
        if (entry.valueLength() != expected.length()) {
            return false;
        }
        return expected.sameBytes(entry.isLarge() ? Slice.of(entry.copyValue()) : entry.value());
    }
}
