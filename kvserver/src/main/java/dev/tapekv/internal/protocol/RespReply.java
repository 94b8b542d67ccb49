package dev.tapekv.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.log.Entry;
import java.util.function.UnaryOperator;

/** Writes replies in the protocol that the connection chose: RESP2, or RESP3 after {@code HELLO 3}. */
public final class RespReply implements Reply {
    /** A type byte, a sign, 19 digits and CRLF. */
    private static final int MAX_HEADER_BYTES = 23;

    private static final byte[] OK = "+OK\r\n".getBytes(UTF_8);
    private static final byte[] RESP3_NULL = "_\r\n".getBytes(UTF_8);

    private final Output output;
    private final UnaryOperator<String> onError;
    private boolean resp3;

    /** @param onError sees each error line, and returns the one to send */
    public RespReply(Output output, UnaryOperator<String> onError) {
        this.output = output;
        this.onError = onError;
    }

    /** A place to make a reply that is not sent until this one's output {@linkplain Output#takeOver takes it over}. */
    public RespReply draft() {
        RespReply draft = new RespReply(output.draft(), onError);
        draft.resp3 = resp3;
        return draft;
    }

    public Output output() {
        return output;
    }

    @Override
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

    @Override
    public void ok() {
        raw(OK);
    }

    @Override
    public void simple(byte[] text) {
        output.ensureRoom(1);
        output.bytes[output.position++] = '+';
        raw(text);
        endLine();
    }

    @Override
    public void simple(String text) {
        line('+', text);
    }

    @Override
    public void error(String line) {
        line('-', onError.apply(line));
    }

    @Override
    public void integer(long value) {
        header(':', value);
    }

    @Override
    public void number(double value) {
        if (!resp3) {
            bulk(Doubles.format(value));
        } else if (Doubles.printsAsInteger(value)) {
            header(',', (long) value);
        } else {
            line(',', Doubles.format(value));
        }
    }

    @Override
    public void nil() {
        nullOf('$');
    }

    @Override
    public void nilArray() {
        nullOf('*');
    }

    @Override
    public void array(int count) {
        header('*', count);
    }

    @Override
    public void map(int pairCount) {
        if (resp3) {
            header('%', pairCount);
        } else {
            header('*', 2L * pairCount);
        }
    }

    @Override
    public void set(int count) {
        header(resp3 ? '~' : '*', count);
    }

    @Override
    public void bulk(byte[] bytes, int offset, int length) {
        header('$', length);
        output.write(bytes, offset, length);
        endLine();
    }

    /** A large one is streamed, and never on the heap. */
    @Override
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

    @Override
    public void verbatim(String text) {
        byte[] bytes = (resp3 ? "txt:" + text : text).getBytes(UTF_8);
        header(resp3 ? '=' : '$', bytes.length);
        raw(bytes);
        endLine();
    }

    /** In parts, so that a long range is on the heap only once: in the output, where the budget counts it. */
    @Override
    public void valueRange(Entry entry, int from, int to) {
        header('$', (long) to - from);
        for (int offset = from; offset < to; ) {
            output.ensureRoom(1);
            int count = Math.min(to - offset, output.bytes.length - output.position);
            entry.copyValue(offset, output.bytes, output.position, count);
            output.position += count;
            offset += count;
        }
        endLine();
    }

    @Override
    public boolean checksValues() {
        return output.checksLate();
    }

    @Override
    public long position() {
        return output.writtenOffset();
    }

    @Override
    public void truncate(long position) {
        output.truncate(position);
    }

    /** Starts what the server sends unasked, which in RESP2 is an array. */
    public void push(int count) {
        header(resp3 ? '>' : '*', count);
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
