package dev.tapekv.internal.script;

import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;
import party.iroiro.luajava.lua51.Lua51Natives;

/** Turns a command's reply into the Lua value that Redis gives a script for it. */
@SuppressWarnings("ByteBufferBackingArray") // NestedCommands allocates each buffer whole.
final class ReplyToLua {
    private static final int FORMAT_BYTES = "txt".length();

    private final LuaStack stack;
    private final Lua51Natives natives;
    private final long builder;

    ReplyToLua(LuaStack stack) {
        this.stack = stack;
        natives = stack.natives;
        builder = stack.builder;
    }

    /** Builds the next value of the reply, which the server has written itself and so is well formed. */
    void build(ByteBuffer reply) {
        byte type = reply.get();
        switch (type) {
            case ':' -> natives.lua_pushnumber(builder, (double) readInteger(reply));
            case '$' -> buildBulk(reply, (int) readInteger(reply));
            case '*' -> buildArray(reply, (int) readInteger(reply));
            case '+' -> wrap("ok", () -> stack.push(readLine(reply)));
            case '-' -> wrap("err", () -> stack.push(readLine(reply)));
            case ',' -> wrap("double", () -> natives.lua_pushnumber(builder, Doubles.parseOrNaN(readLine(reply))));
            case '%' -> wrap("map", () -> buildPairs(reply, true));
            case '~' -> wrap("set", () -> buildPairs(reply, false));
            case '=' -> wrap("verbatim_string", () -> buildVerbatim(reply));
            case '_' -> {
                readLine(reply);
                natives.lua_pushnil(builder);
            }
            default -> throw new IllegalStateException("a script cannot be given a reply of type " + (char) type);
        }
    }

    private void buildBulk(ByteBuffer reply, int length) {
        if (length < 0) {
            natives.lua_pushboolean(builder, 0);
        } else {
            stack.push(reply.array(), reply.position(), length);
            reply.position(reply.position() + length + 2);
        }
    }

    private void buildArray(ByteBuffer reply, int count) {
        if (count < 0) {
            natives.lua_pushboolean(builder, 0);
            return;
        }
        stack.makeRoom(builder, 1);
        natives.lua_createtable(builder, count, 0);
        for (int i = 1; i <= count; i++) {
            build(reply);
            natives.lua_rawseti(builder, -2, i);
        }
    }

    private void buildPairs(ByteBuffer reply, boolean hasValues) {
        natives.lua_newtable(builder);
        for (long left = readInteger(reply); left > 0; left--) {
            build(reply);
            if (hasValues) {
                build(reply);
            } else {
                natives.lua_pushboolean(builder, 1);
            }
            if (natives.lua_isnil(builder, -2) != 0) { // As a key it would raise an error.
                natives.lua_pop(builder, 2);
            } else {
                natives.lua_rawset(builder, -3);
            }
        }
    }

    private void buildVerbatim(ByteBuffer reply) {
        int length = (int) readInteger(reply);
        natives.lua_newtable(builder);
        stack.push(reply.array(), reply.position(), FORMAT_BYTES);
        natives.lua_setfield(builder, -2, "format");
        reply.position(reply.position() + FORMAT_BYTES + 1);
        buildBulk(reply, length - FORMAT_BYTES - 1);
        natives.lua_setfield(builder, -2, "string");
    }

    /** Builds a table with one field. */
    private void wrap(String field, Runnable buildValue) {
        stack.makeRoom(builder, 3);
        natives.lua_createtable(builder, 0, 1);
        buildValue.run();
        natives.lua_setfield(builder, -2, field);
    }

    private static long readInteger(ByteBuffer reply) {
        boolean negative = reply.get(reply.position()) == '-';
        long number = 0;
        for (byte next = reply.get(); next != '\r'; next = reply.get()) {
            number = next == '-' ? 0 : 10 * number + (next - '0');
        }
        reply.get();
        return negative ? -number : number;
    }

    private static Slice readLine(ByteBuffer reply) {
        int start = reply.position();
        int end = start;
        while (reply.get(end) != '\r') {
            end++;
        }
        reply.position(end + 2);
        return new Slice().wrap(reply.array(), start, end - start);
    }
}
