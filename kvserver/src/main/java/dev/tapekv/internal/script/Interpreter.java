package dev.tapekv.internal.script;

import static java.util.Objects.requireNonNull;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_ERRMEM;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_GCCOLLECT;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_GCCOUNT;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import party.iroiro.luajava.Lua;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/** One Lua state: its sandbox, and the scripts that have been compiled in it. It can be replaced between any two runs. */
final class Interpreter implements AutoCloseable {
    /** Each is given the table of host functions, and adds to it. The sandbox comes last, and takes in the others. */
    private static final List<String> LIBRARIES =
            List.of("binary", "bit", "struct", "cmsgpack", "cjson", "redis", "limits", "sandbox");

    /** Between scripts, Lua holds no more than this. */
    private static final long MAX_IDLE_BYTES = 32 << 20;

    // What stays on the main thread's stack: the host's table, and then what sandbox.lua returns.
    private static final int HOST = 1;
    private static final int COMPILE = 2;
    private static final int DESCRIBE_ERROR = 3;
    private static final int GLOBALS = 4;
    private static final int KEYS_NAME = 5;
    private static final int ARGV_NAME = 6;

    private final ScriptLimits limits;
    private final ScriptGuard guard;
    private final Lua lua = new Lua51();
    private final Lua51Natives natives = (Lua51Natives) lua.getLuaNatives();
    private final long main = lua.getPointer();
    private final LuaStack stack = new LuaStack(lua);
    private final LuaToReply results;

    /** Each script's function, as a reference into Lua's registry. */
    private final Map<String, Integer> compiled = new HashMap<>();

    private boolean reusable = true;

    Interpreter(ScriptLimits limits, ScriptGuard guard, NestedCommands commands) {
        this.limits = limits;
        this.guard = guard;
        results = new LuaToReply(stack, main, guard, commands);
        List.of("base", "table", "string", "math", "os", "debug").forEach(lua::openLibrary);
        natives.lua_settop(main, 0);
        pushHost(new HostFunctions(stack, guard, commands));
        for (String library : LIBRARIES) {
            lua.load(resource(library + ".lua"), "@library");
            lua.pushValue(HOST);
            lua.pCall(1, library.equals("sandbox") ? ARGV_NAME - HOST : 0);
        }
    }

    /** Returns the reference to its function. */
    int compile(Script script) {
        Integer known = compiled.get(script.sha());
        if (known != null) {
            return known;
        }
        natives.lua_pushvalue(main, COMPILE);
        stack.push(script.code());
        stack.moveTo(main);
        if (natives.lua_pcall(main, 1, 1, 0) != 0) {
            guard.throwIfStopped();
            throw new CommandException("ERR Error compiling script (new function): " + errorText());
        }
        int reference = natives.luaL_ref(main, LUA_REGISTRYINDEX);
        compiled.put(script.sha(), reference);
        return reference;
    }

    /** Replies with the script's result or its error, unless the guard has stopped it. */
    void run(Script script, Request request, int keyCount, RespReply reply) {
        int firstArgument = ScriptCommands.FIRST_KEY + keyCount;
        setGlobal(KEYS_NAME, request, ScriptCommands.FIRST_KEY, firstArgument);
        setGlobal(ARGV_NAME, request, firstArgument, request.count());
        natives.lua_rawgeti(main, LUA_REGISTRYINDEX, compile(script));
        int status = natives.lua_pcall(main, 0, 1, DESCRIBE_ERROR);
        if (status == LUA_ERRMEM) {
            runOutOfMemory();
        }
        guard.throwIfStopped();
        if (status == 0) {
            results.write(reply);
        } else {
            reply.error(errorText().replace("\0", " script: " + script.sha() + ", on @"));
        }
    }

    /** Call it after each use. Returns false if the interpreter should be replaced. */
    boolean tidyUp() {
        natives.lua_settop(main, ARGV_NAME);
        natives.lua_settop(stack.builder, 0);
        long idleBytes = Math.min(limits.memoryBytes() / 4, MAX_IDLE_BYTES);
        if (reusable && usedBytes() > idleBytes) {
            natives.lua_gc(main, LUA_GCCOLLECT, 0);
            // Compiled scripts and the last arguments stay, and must leave the next script its room.
            reusable = usedBytes() < idleBytes * 3 / 4;
        }
        return reusable;
    }

    @Override
    public void close() {
        lua.close();
    }

    private void pushHost(HostFunctions functions) {
        natives.lua_newtable(main);
        functions.addTo(main);
        functions.add(main, "outOfMemory", thread -> {
            runOutOfMemory();
            return 0;
        });
        functions.add(main, "forbidReuse", thread -> {
            reusable = false;
            return 0;
        });
        natives.lua_pushnumber(main, (double) limits.memoryBytes());
        natives.lua_setfield(main, HOST, "maxBytes");
        natives.lua_pushstring(main, Version.REDIS);
        natives.lua_setfield(main, HOST, "redisVersion");
    }

    private void runOutOfMemory() {
        reusable = false;
        guard.stop(limits.memoryExceeded());
    }

    private void setGlobal(int name, Request request, int from, int to) {
        natives.lua_createtable(stack.builder, to - from, 0);
        for (int i = from; i < to; i++) {
            stack.push(request.arg(i));
            natives.lua_rawseti(stack.builder, -2, i - from + 1);
        }
        natives.lua_pushvalue(main, name);
        stack.moveTo(main);
        natives.lua_rawset(main, GLOBALS);
    }

    private String errorText() {
        return natives.lua_type(main, -1) == LUA_TSTRING ? stack.line(main, -1) : "ERR unknown error";
    }

    private long usedBytes() {
        return (long) natives.lua_gc(main, LUA_GCCOUNT, 0) << 10;
    }

    private static ByteBuffer resource(String name) {
        try (InputStream in = requireNonNull(Interpreter.class.getResourceAsStream(name), name)) {
            byte[] source = in.readAllBytes();
            return ByteBuffer.allocateDirect(source.length).put(source).flip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
