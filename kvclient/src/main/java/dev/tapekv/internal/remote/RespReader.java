package dev.tapekv.internal.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads RESP2 replies from a blocking stream. */
public final class RespReader {
    private static final int MAX_BULK_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 16;
    /** More than this is allocated only as the bytes arrive. */
    private static final int TRUSTED_BULK_BYTES = 1 << 20;

    private final InputStream in;
    private final byte[] buffer = new byte[64 << 10];
    private int position;
    private int limit;

    public RespReader(InputStream in) {
        this.in = in;
    }

    /** Returns a byte array, a String for a status, a Long, a List of these, an {@link ErrorReply}, or null. */
    public @Nullable Object read() throws IOException {
        return read(0);
    }

    /** Reads the start of an array, whose elements {@link #read} then gives. An error in its place is thrown. */
    long readArrayLength() throws IOException {
        return switch (nextByte()) {
            case '*' -> number();
            case '-' -> throw new ErrorReply(line()).toException();
            default -> throw notResp();
        };
    }

    private @Nullable Object read(int depth) throws IOException {
        return switch (nextByte()) {
            case '$' -> bulk(number());
            case '+' -> line();
            case ':' -> number();
            case '*' -> array(number(), depth);
            case '-' -> new ErrorReply(line());
            default -> throw notResp();
        };
    }

    private byte @Nullable [] bulk(long length) throws IOException {
        if (length == -1) {
            return null;
        }
        if (length < 0 || length > MAX_BULK_BYTES) {
            throw notResp();
        }
        byte[] bytes = new byte[(int) Math.min(length, TRUSTED_BULK_BYTES)];
        for (int done = 0; done < length; ) {
            if (position == limit) {
                fill();
            }
            if (done == bytes.length) {
                bytes = Arrays.copyOf(bytes, (int) Math.min(length, 8L * done));
            }
            int count = Math.min(limit - position, bytes.length - done);
            System.arraycopy(buffer, position, bytes, done, count);
            position += count;
            done += count;
        }
        expect('\r');
        expect('\n');
        return bytes;
    }

    private @Nullable List<@Nullable Object> array(long count, int depth) throws IOException {
        if (count == -1) {
            return null;
        }
        if (count < 0 || depth == MAX_DEPTH) {
            throw notResp();
        }
        List<@Nullable Object> elements = new ArrayList<>();
        while (elements.size() < count) {
            elements.add(read(depth + 1));
        }
        return elements;
    }

    private long number() throws IOException {
        byte next = nextByte();
        int sign = next == '-' ? -1 : 1;
        next = sign < 0 ? nextByte() : next;
        long value = 0;
        do {
            if (next < '0' || next > '9') {
                throw notResp();
            }
            value = 10 * value + sign * (long) (next - '0');
            next = nextByte();
        } while (next != '\r');
        expect('\n');
        return value;
    }

    private String line() throws IOException {
        int length = 0;
        while (peek(length) != '\r') {
            length++;
        }
        boolean ok = length == 2 && buffer[position] == 'O' && buffer[position + 1] == 'K';
        String line = ok ? "OK" : new String(buffer, position, length, UTF_8);
        position += length + 1;
        expect('\n');
        return line;
    }

    private void expect(char wanted) throws IOException {
        if (nextByte() != wanted) {
            throw notResp();
        }
    }

    private byte nextByte() throws IOException {
        byte next = peek(0);
        position++;
        return next;
    }

    private byte peek(int ahead) throws IOException {
        if (position + ahead == limit) {
            fill();
        }
        return buffer[position + ahead];
    }

    /** Adds at least one byte to those that are unread. */
    private void fill() throws IOException {
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        limit -= position;
        position = 0;
        if (limit == buffer.length) {
            throw notResp();
        }
        int count = in.read(buffer, limit, buffer.length - limit);
        if (count < 0) {
            throw new EOFException("the server closed the connection");
        }
        limit += count;
    }

    private static ProtocolException notResp() {
        return new ProtocolException("the server's reply is not RESP");
    }
}
