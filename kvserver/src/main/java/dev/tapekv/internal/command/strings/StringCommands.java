package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.types.Keys.NEVER;

import dev.tapekv.WrongTypeException;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.keys.ExpiryForm;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.types.SetCondition;

/** Reading and writing whole values. */
public final class StringCommands {
    private final SetOptions options = new SetOptions();

    private StringCommands() {}

    public static void addTo(CommandTable table) {
        StringCommands commands = new StringCommands();
        table.add("get", 2, READ, Keys.FIRST, call -> get(call, 1));
        table.add("mget", -2, READ, Keys.ALL, call -> mget(call, false));
        // For the Java client, to which a key that holds another type is not absent.
        table.add(FeatureLevel.EFFECTS, "tape.mget", -2, READ, Keys.ALL, call -> mget(call, true));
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

    /** Returns whether the key was found. */
    private static boolean replyWithValue(CommandContext call) {
        boolean found = call.find(call.arg(1));
        if (found) {
            call.keys().chargeChunks();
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

    private static void mget(CommandContext call, boolean onlyStrings) {
        call.reply().array(call.count() - 1);
        for (int i = 1; i < call.count(); i++) {
            try {
                get(call, i);
            } catch (WrongTypeException notAString) {
                if (onlyStrings) {
                    throw notAString;
                }
                call.reply().nil();
            }
        }
    }

    private static void getDel(CommandContext call) {
        if (replyWithValue(call)) {
            call.keys().delete(call.arg(1));
        }
    }

    private void getEx(CommandContext call) {
        options.parseGetEx(call.request());
        long expiresAtMillis = options.expiresAtMillis(call);
        boolean found = replyWithValue(call);
        if (found && expiresAtMillis != NEVER) {
            call.keys().expireFound(call.arg(1), expiresAtMillis);
        } else if (found && options.hasExpiryFlag) {
            call.keys().persistFound(call.arg(1));
        }
    }

    private static void getSet(CommandContext call) {
        replyWithValue(call);
        call.strings().put(call.arg(1), call.arg(2));
    }

    private void set(CommandContext call) {
        if (call.count() == 3) {
            call.strings().put(call.arg(1), call.arg(2));
            call.reply().ok();
        } else {
            setWithOptions(call);
        }
    }

    private void setWithOptions(CommandContext call) {
        options.parseSet(call.request());
        long expiresAtMillis = options.expiresAtMillis(call);
        boolean needsOld = options.hasExpiryFlag || options.condition != SetCondition.ALWAYS;
        boolean found = options.returnsOld ? replyWithValue(call) : needsOld && findOld(call);
        boolean applies = call.strings().meets(options.condition, found, call.arg(options.expectedIndex));
        if (applies) {
            boolean keepsExpiry = found && options.hasExpiryFlag;
            call.strings()
                    .put(
                            call.arg(1),
                            call.arg(2),
                            keepsExpiry ? call.entry().expiresAtMillis() : expiresAtMillis,
                            null);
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

    /** Only a comparison needs it to be a string. */
    private boolean findOld(CommandContext call) {
        return options.condition == SetCondition.IF_EQUAL
                ? call.find(call.arg(1))
                : call.keys().findAny(call.arg(1));
    }

    private static void setNx(CommandContext call) {
        boolean absent = !call.keys().findAny(call.arg(1));
        if (absent) {
            call.strings().put(call.arg(1), call.arg(2));
        }
        call.reply().flag(absent);
    }

    private static void setEx(CommandContext call, ExpiryForm form) {
        call.strings().put(call.arg(1), call.arg(3), form.parsePositive(call, 2), null);
        call.reply().ok();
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
            allAbsent = !call.keys().findAny(call.arg(i));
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
            call.strings().put(call.arg(i), call.arg(i + 1));
        }
    }

    private static void delIfEq(CommandContext call) {
        boolean equal = call.strings().meets(SetCondition.IF_EQUAL, call.find(call.arg(1)), call.arg(2));
        call.reply().flag(equal && call.keys().delete(call.arg(1)));
    }
}
