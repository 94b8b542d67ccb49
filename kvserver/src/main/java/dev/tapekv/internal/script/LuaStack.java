package dev.tapekv.internal.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import party.iroiro.luajava.Lua;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Builds Lua's values from bytes, and reads bytes from them.
 *
 * <p>A Lua error is a {@code longjmp}, which must never cross Java's frames. Making a value can run a finalizer, and that
 * fails on a stack that a script has filled. So values are built on a Lua thread of their own, and then {@linkplain #moveTo
 * moved}.
 */
final class LuaStack {
    /** Up to this length, a plain push is quicker than loading a chunk. */
    private static final int MAX_TEXT_BYTES = 128;

    private static final int PIECE_BYTES = 256 << 10;
    private static final String MARK = "placeholder";

    // Places in the header of a compiled chunk.
    private static final int LITTLE_ENDIAN_OFFSET = 6;
    private static final int SIZE_BYTES_OFFSET = 8;

    final Lua51Natives natives;

    /** The thread that values are built on. */
    final long builder;

    /**
     * The binding can push only text. Other strings are loaded as the one constant of a compiled function, whose other bytes
     * come from the interpreter itself.
     */
    private final ByteBuffer chunk;

    private final int headBytes;
    private final int sizeBytes;
    private final byte[] tail;

    LuaStack(Lua lua) {
        natives = (Lua51Natives) lua.getLuaNatives();
        builder = lua.newThread().getPointer();
        lua.pop(1);
        lua.load("return '" + MARK + "'");
        ByteBuffer dump = lua.dump();
        lua.pop(1);
        byte[] model = bytesOf(dump);
        int textOffset = new String(model, ISO_8859_1).lastIndexOf(MARK);
        sizeBytes = model[SIZE_BYTES_OFFSET];
        headBytes = textOffset - sizeBytes;
        tail = Arrays.copyOfRange(model, textOffset + MARK.length(), model.length);
        chunk = ByteBuffer.allocateDirect(model.length + PIECE_BYTES)
                .order(model[LITTLE_ENDIAN_OFFSET] == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)
                .put(model);
    }

    void push(Slice string) {
        push(string.array(), string.offset(), string.length());
    }

    void push(byte[] bytes, int offset, int length) {
        if (length <= MAX_TEXT_BYTES && isText(bytes, offset, length)) {
            natives.lua_pushstring(builder, new String(bytes, offset, length, ISO_8859_1));
        } else if (length <= PIECE_BYTES) {
            pushPiece(bytes, offset, length);
        } else {
            int pieces = (length - 1) / PIECE_BYTES + 1;
            makeRoom(builder, pieces);
            for (int done = 0; done < length; done += PIECE_BYTES) {
                pushPiece(bytes, offset + done, Math.min(PIECE_BYTES, length - done));
            }
            natives.lua_concat(builder, pieces);
        }
    }

    /** Moves the value that was built last to the top of another thread's stack. */
    void moveTo(long thread) {
        natives.lua_xmove(builder, thread, 1);
    }

    void makeRoom(long thread, int slots) {
        if (natives.lua_checkstack(thread, slots + 4) == 0) {
            throw new OutOfMemoryError("Lua's stack is full");
        }
    }

    /** A view of a value that is a string, good while that is on the stack. */
    ByteBuffer view(long thread, int index) {
        return (ByteBuffer) natives.luaJ_todirectbuffer(thread, index);
    }

    /** The start of a string, for a status, an error or the log. */
    String line(long thread, int index) {
        ByteBuffer view = view(thread, index);
        return new String(bytesOf(view.limit(Math.min(view.limit(), PIECE_BYTES))), UTF_8);
    }

    static byte[] bytesOf(ByteBuffer view) {
        byte[] bytes = new byte[view.limit()];
        view.get(0, bytes);
        return bytes;
    }

    private void pushPiece(byte[] bytes, int offset, int length) {
        chunk.position(headBytes);
        if (sizeBytes == Long.BYTES) {
            chunk.putLong(length + 1L);
        } else {
            chunk.putInt(length + 1);
        }
        chunk.put(bytes, offset, length).put(tail);
        if (natives.luaJ_loadbuffer(builder, chunk, chunk.position(), "") != 0
                || natives.lua_pcall(builder, 0, 1, 0) != 0) {
            throw new OutOfMemoryError("Lua has no memory for a string");
        }
    }

    private static boolean isText(byte[] bytes, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            if (bytes[i] <= 0) {
                return false;
            }
        }
        return true;
    }
}
