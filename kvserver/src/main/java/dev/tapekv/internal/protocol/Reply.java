package dev.tapekv.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;

/** Writes replies in the protocol that the connection chose: RESP2, or RESP3 after {@code HELLO 3}. */
public final class Reply {
    /** A type byte, a sign, 19 digits and CRLF. */
    private static final int MAX_HEADER_BYTES = 23;

    private static final byte[] OK = "+OK\r\n".getBytes(UTF_8);
    private static final byte[] RESP3_NULL = "_\r\n".getBytes(UTF_8);

    private final Output output;
    private final Runnable onError;
    private boolean resp3;

    public Reply(Output output, Runnable onError) {
        this.output = output;
        this.onError = onError;
    }

    public Output output() {
        return output;
    }

    public boolean isResp3() {
        return resp3;
    }

    public void useResp3(boolean use) {
        resp3 = use;
    }

    /** After this, writing an OK, a nil or an integer cannot fail for lack of memory. */
    public void ensureRoomForShortReply() {
        output.ensureRoom(MAX_HEADER_BYTES);
    }

    public void ok() {
        raw(OK);
    }

    public void simple(String text) {
        line('+', text);
    }

    /** The line starts with its prefix, such as {@code ERR}. */
    public void error(String line) {
        onError.run();
        line('-', line);
    }

    public void integer(long value) {
        header(':', value);
    }

    /** 1 or 0, in both protocols. */
    public void flag(boolean value) {
        integer(value ? 1 : 0);
    }

    public void nil() {
        nullOf('$');
    }

    public void nilArray() {
        nullOf('*');
    }

    /** Starts an array; its elements must follow. */
    public void array(int count) {
        header('*', count);
    }

    /** Starts a map, which in RESP2 is a flat array; its keys and values must follow. */
    public void map(int pairCount) {
        if (resp3) {
            header('%', pairCount);
        } else {
            header('*', 2L * pairCount);
        }
    }

    /** Starts a set, which in RESP2 is an array. */
    public void set(int count) {
        header(resp3 ? '~' : '*', count);
    }

    public void bulk(String text) {
        bulk(text.getBytes(UTF_8));
    }

    public void bulk(byte[] bytes) {
        bulk(bytes, 0, bytes.length);
    }

    public void bulk(Slice slice) {
        bulk(slice.array(), slice.offset(), slice.length());
    }

    public void bulk(byte[] bytes, int offset, int length) {
        header('$', length);
        output.write(bytes, offset, length);
        endLine();
    }

    /** The entry's value, which the store's lock must still cover. A large one is streamed, and never on the heap. */
    public void value(Entry entry) {
        if (entry.isLarge()) {
            long start = output.writtenOffset();
            header('$', entry.valueLength());
            output.writePinned(entry, (int) (output.writtenOffset() - start));
            endLine();
        } else {
            bulk(entry.value());
        }
    }

    /** Text for people, as {@code INFO} gives it. */
    public void verbatim(String text) {
        byte[] bytes = (resp3 ? "txt:" + text : text).getBytes(UTF_8);
        header(resp3 ? '=' : '$', bytes.length);
        raw(bytes);
        endLine();
    }

    /** Bytes that are already RESP. */
    public void raw(byte[] bytes) {
        output.write(bytes, 0, bytes.length);
    }

    private void nullOf(char resp2Type) {
        if (resp3) {
            raw(RESP3_NULL);
        } else {
            header(resp2Type, -1);
        }
    }

    /** Line breaks become spaces, or a client's text quoted in an error could pass for the next reply. */
    private void line(char type, String text) {
        raw((type + text.replace('\r', ' ').replace('\n', ' ') + "\r\n").getBytes(UTF_8));
    }

    private void header(char type, long number) {
        output.ensureRoom(MAX_HEADER_BYTES);
        byte[] bytes = output.bytes;
        bytes[output.position] = (byte) type;
        int end = Decimals.write(number, bytes, output.position + 1);
        bytes[end] = '\r';
        bytes[end + 1] = '\n';
        output.position = end + 2;
    }

    private void endLine() {
        output.ensureRoom(2);
        output.bytes[output.position++] = '\r';
        output.bytes[output.position++] = '\n';
    }
}
