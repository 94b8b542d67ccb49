package dev.tapekv.internal.json;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;

/**
 * A Unicode file as people save it, read as if each line were all there is. Lines may be of any length, and end in LF,
 * CRLF or CR. The JDK's readers would report a bad byte some thousand characters early, and so on the wrong line.
 */
final class JsonText extends Reader {
    private static final int BUFFER_SIZE = 16 << 10;
    private static final int END = -1;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE);
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private boolean inputEnded;
    private long number;

    JsonText(InputStream in) throws IOException {
        this.in = in;
        byte[] start = in.readNBytes(4);
        bytes.put(start).flip();
        decoder = charsetOf(start).newDecoder();
    }

    /** JSON starts with a byte-order mark or an ASCII character, and either shows the encoding by its zeros. */
    private static Charset charsetOf(byte[] start) {
        byte[] first = Arrays.copyOf(start, 4);
        boolean wide = start.length == 4;
        if (wide && first[0] == 0 && first[1] == 0) {
            return Charset.forName("UTF-32BE");
        }
        if (wide && first[2] == 0 && first[3] == 0) {
            return Charset.forName("UTF-32LE");
        }
        if (start.length >= 2 && (first[0] == 0 || (first[0] == (byte) 0xFE && first[1] == (byte) 0xFF))) {
            return UTF_16BE;
        }
        if (start.length >= 2 && (first[1] == 0 || (first[0] == (byte) 0xFF && first[1] == (byte) 0xFE))) {
            return UTF_16LE;
        }
        return UTF_8;
    }

    Charset charset() {
        return decoder.charset();
    }

    long number() {
        return number;
    }

    /** Moves to the next line, once this one has been read to its end. False if there is none. */
    boolean advance() throws IOException {
        if (number++ > 0) {
            skipIf('\r');
            skipIf('\n');
        }
        skipIf(BYTE_ORDER_MARK); // On any line: files get joined end to end.
        return peek() != END;
    }

    @Override
    public int read(char[] target, int offset, int maxCount) throws IOException {
        if (peek() == END) {
            return END;
        }
        int count = 0;
        int available = Math.min(maxCount, chars.remaining());
        char[] source = chars.array();
        for (int at = chars.position(); count < available && source[at] != '\n' && source[at] != '\r'; at++) {
            count++;
        }
        chars.get(target, offset, count);
        return count == 0 && maxCount > 0 ? END : count;
    }

    private void skipIf(char expected) throws IOException {
        if (peek() == expected) {
            chars.get();
        }
    }

    private int peek() throws IOException {
        while (!chars.hasRemaining()) {
            CoderResult result = decoder.decode(bytes, chars.clear(), inputEnded);
            if (chars.flip().hasRemaining()) {
                break; // An error behind them comes up again when they have been read.
            }
            if (result.isError()) {
                result.throwException();
            }
            if (inputEnded) {
                return END;
            }
            int count = in.read(bytes.compact().array(), bytes.position(), bytes.remaining());
            inputEnded = count < 0;
            bytes.position(bytes.position() + Math.max(0, count)).flip();
        }
        return chars.get(chars.position());
    }

    /** Each line's parser closes its reader. The stream is the caller's. */
    @Override
    public void close() {}
}
