package dev.tapekv.internal.script;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.store.format.Slice;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.function.IntBinaryOperator;
import java.util.function.LongToIntFunction;
import party.iroiro.luajava.JFunction;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * What Lua calls in Java. Each function is given the calling thread, and returns the number of its results. Only {@code call}
 * and {@code pcall} get their arguments straight from a script; the libraries check those of the others.
 */
final class HostFunctions {
    /** In place of a number of results: the binding raises the value on top of the stack as an error. */
    private static final int RAISE = -1;

    private static final Level[] LOG_LEVELS = {Level.TRACE, Level.DEBUG, Level.INFO, Level.WARNING};

    private final LuaStack stack;
    private final Lua51Natives natives;
    private final ScriptGuard guard;
    private final NestedCommands commands;
    private final ReplyToLua replies;

    HostFunctions(LuaStack stack, ScriptGuard guard, NestedCommands commands) {
        this.stack = stack;
        this.guard = guard;
        this.commands = commands;
        natives = stack.natives;
        replies = new ReplyToLua(stack);
    }

    /** Adds them to the table on top of the main thread's stack. */
    void addTo(long main) {
        add(main, "call", thread -> call(thread, true));
        add(main, "pcall", thread -> call(thread, false));
        add(main, "mustStop", thread -> {
            natives.lua_pushboolean(thread, guard.mustStop() ? 1 : 0);
            return 1;
        });
        add(main, "useResp3", thread -> {
            commands.useResp3(natives.lua_toboolean(thread, 1) != 0);
            return 0;
        });
        add(main, "sha1hex", this::sha1hex);
        add(main, "log", this::log);
        addBitwise(main, "band", (a, b) -> a & b);
        addBitwise(main, "bor", (a, b) -> a | b);
        addBitwise(main, "bxor", (a, b) -> a ^ b);
    }

    /** Whatever the function throws stops the script, and so no exception, a Java object, ever enters Lua. */
    void add(long main, String name, LongToIntFunction function) {
        JFunction guarded = caller -> {
            try {
                return function.applyAsInt(caller.getPointer());
            } catch (RuntimeException | Error e) {
                guard.stop(e);
                natives.lua_settop(stack.builder, 0);
                return raiseStop(caller.getPointer());
            }
        };
        natives.luaJ_pushfunction(main, guarded);
        natives.lua_setfield(main, -2, name);
    }

    private int call(long thread, boolean raisesErrors) {
        if (guard.mustStop()) {
            return raiseStop(thread);
        }
        ByteBuffer reply = runCommand(thread);
        replies.build(reply);
        stack.moveTo(thread);
        return raisesErrors && reply.get(0) == '-' ? RAISE : 1;
    }

    private ByteBuffer runCommand(long thread) {
        int count = natives.lua_gettop(thread);
        if (count == 0) {
            return commands.refuse("ERR Please specify at least one argument for this call");
        }
        commands.startCommand();
        for (int i = 1; i <= count; i++) {
            switch (natives.lua_type(thread, i)) {
                case LUA_TSTRING -> commands.addArgument(stack.view(thread, i));
                case LUA_TNUMBER -> {
                    // Lua's own text for a number has only 14 digits.
                    String digits = Doubles.format(natives.lua_tonumber(thread, i));
                    commands.addArgument(ByteBuffer.wrap(digits.getBytes(US_ASCII)));
                }
                default -> {
                    return commands.refuse("ERR Command arguments must be strings or integers");
                }
            }
        }
        return commands.runCommand();
    }

    private int raiseStop(long thread) {
        natives.lua_pushnil(thread);
        return RAISE;
    }

    private int sha1hex(long thread) {
        stack.push(Slice.of(Script.sha1(Slice.of(LuaStack.bytesOf(stack.view(thread, 1))))));
        stack.moveTo(thread);
        return 1;
    }

    private int log(long thread) {
        Level level = LOG_LEVELS[(int) natives.lua_tonumber(thread, 1)];
        String text = stack.line(thread, 2).replaceAll("\\p{Cc}", " ");
        System.getLogger(Script.class.getName()).log(level, "A script says: " + text);
        return 0;
    }

    /** For two numbers that fit in 32 bits. */
    private void addBitwise(long main, String name, IntBinaryOperator operator) {
        add(main, name, thread -> {
            int left = (int) natives.lua_tonumber(thread, 1);
            int right = (int) natives.lua_tonumber(thread, 2);
            natives.lua_pushnumber(thread, operator.applyAsInt(left, right));
            return 1;
        });
    }
}
