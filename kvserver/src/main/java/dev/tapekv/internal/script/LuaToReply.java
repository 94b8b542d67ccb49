package dev.tapekv.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TBOOLEAN;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNIL;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.protocol.RespReply;
import party.iroiro.luajava.lua51.Lua51Natives;

/** Writes what a script has returned as its reply, by the rules of Redis. It runs no metamethod. */
final class LuaToReply {
    private static final int MAX_DEPTH = 100;
    private static final byte[] TRUE = "#t\r\n".getBytes(UTF_8);
    private static final byte[] FALSE = "#f\r\n".getBytes(UTF_8);

    /** The fields that make a table something other than an array, in the order that they are tried. */
    private enum Form {
        ERROR("err", LUA_TSTRING),
        STATUS("ok", LUA_TSTRING),
        DOUBLE("double", LUA_TNUMBER),
        BIG_NUMBER("big_number", LUA_TSTRING),
        VERBATIM("verbatim_string", LUA_TTABLE),
        MAP("map", LUA_TTABLE),
        SET("set", LUA_TTABLE);

        final String field;
        final int type;

        Form(String field, int type) {
            this.field = field;
            this.type = type;
        }
    }

    private static final Form[] FORMS = Form.values();

    private final LuaStack stack;
    private final Lua51Natives natives;
    private final long thread;
    private final ScriptGuard guard;
    private final NestedCommands commands;

    /** The fields' names, in Lua's registry. */
    private final int[] fieldRefs = new int[FORMS.length];

    LuaToReply(LuaStack stack, long thread, ScriptGuard guard, NestedCommands commands) {
        this.stack = stack;
        this.thread = thread;
        this.guard = guard;
        this.commands = commands;
        natives = stack.natives;
        for (int i = 0; i < FORMS.length; i++) {
            natives.lua_pushstring(thread, FORMS[i].field);
            fieldRefs[i] = natives.luaL_ref(thread, LUA_REGISTRYINDEX);
        }
    }

    /** Pops the value. */
    void write(RespReply reply) {
        write(reply, 0);
    }

    private void write(RespReply reply, int depth) {
        switch (natives.lua_type(thread, -1)) {
            case LUA_TSTRING -> reply.bulk(LuaStack.bytesOf(stack.view(thread, -1)));
            case LUA_TNUMBER -> reply.integer((long) natives.lua_tonumber(thread, -1));
            case LUA_TBOOLEAN -> writeBoolean(reply, natives.lua_toboolean(thread, -1) != 0);
            case LUA_TTABLE -> writeTable(reply, depth + 1);
            default -> reply.nil();
        }
        natives.lua_pop(thread, 1);
    }

    private void writeBoolean(RespReply reply, boolean value) {
        if (commands.isResp3() && reply.isResp3()) {
            reply.raw(value ? TRUE : FALSE);
        } else if (value || commands.isResp3()) {
            reply.flag(value);
        } else {
            reply.nil();
        }
    }

    private void writeTable(RespReply reply, int depth) {
        if (depth > MAX_DEPTH) {
            throw new LimitExceededException(
                    "the script's reply nests more than " + MAX_DEPTH + " tables, so the script was undone");
        }
        if (depth > 1 && guard.mustStop()) { // A few tables that share their elements can make an endless reply.
            guard.throwIfStopped();
        }
        stack.makeRoom(thread, 4);
        for (int i = 0; i < FORMS.length; i++) {
            natives.lua_rawgeti(thread, LUA_REGISTRYINDEX, fieldRefs[i]);
            natives.lua_rawget(thread, -2);
            boolean written = natives.lua_type(thread, -1) == FORMS[i].type && writeForm(FORMS[i], reply, depth);
            natives.lua_pop(thread, 1);
            if (written) {
                return;
            }
        }
        int count = countUpToNil();
        reply.array(count);
        for (int i = 1; i <= count; i++) {
            natives.lua_rawgeti(thread, -1, i);
            write(reply, depth);
        }
    }

    private int countUpToNil() {
        for (int count = 0; ; count++) {
            natives.lua_rawgeti(thread, -1, count + 1);
            int type = natives.lua_type(thread, -1);
            natives.lua_pop(thread, 1);
            if (type == LUA_TNIL) {
                return count;
            }
        }
    }

    /** Returns false if the field's value is not what the form needs. */
    private boolean writeForm(Form form, RespReply reply, int depth) {
        switch (form) {
            case ERROR -> reply.error(stack.line(thread, -1));
            case STATUS -> reply.simple(stack.line(thread, -1));
            case DOUBLE -> reply.number(natives.lua_tonumber(thread, -1));
            case BIG_NUMBER -> writeBigNumber(reply);
            case MAP, SET -> writePairs(reply, form == Form.MAP, depth);
            case VERBATIM -> {
                return writeVerbatim(reply);
            }
        }
        return true;
    }

    private void writeBigNumber(RespReply reply) {
        String digits = stack.line(thread, -1).replace('\r', ' ').replace('\n', ' ');
        if (reply.isResp3()) {
            reply.raw(("(" + digits + "\r\n").getBytes(UTF_8));
        } else {
            reply.bulk(digits);
        }
    }

    private boolean writeVerbatim(RespReply reply) {
        natives.lua_pushstring(thread, "string");
        natives.lua_rawget(thread, -2);
        boolean isString = natives.lua_type(thread, -1) == LUA_TSTRING;
        if (isString) {
            reply.verbatim(new String(LuaStack.bytesOf(stack.view(thread, -1)), UTF_8));
        }
        natives.lua_pop(thread, 1);
        return isString;
    }

    private void writePairs(RespReply reply, boolean withValues, int depth) {
        int count = 0;
        for (natives.lua_pushnil(thread); natives.lua_next(thread, -2) != 0; natives.lua_pop(thread, 1)) {
            count++;
        }
        if (withValues) {
            reply.map(count);
        } else {
            reply.set(count);
        }
        natives.lua_pushnil(thread);
        while (natives.lua_next(thread, -2) != 0) {
            natives.lua_pushvalue(thread, -2);
            write(reply, depth);
            if (withValues) {
                write(reply, depth);
            } else {
                natives.lua_pop(thread, 1);
            }
        }
    }
}
