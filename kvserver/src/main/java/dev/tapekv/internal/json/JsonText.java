package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/**
 * A file's text, in the encoding that Jackson detects. Jackson's own readers would replace or let through bytes that are
 * not text, and would refuse the byte-order marks of files that were joined end to end.
 */
final class JsonText extends Reader {
    /** Stands for bad bytes, so that they are reported where they are. No JSON has this character. */
    private static final char NOT_TEXT = '\0';

    private final Charset charset;
    private final Reader decoded;
    private char previous = '\n';

    JsonText(InputStream in) throws IOException {
        byte[] start = {' ', ' ', ' ', ' '};
        PushbackInputStream bytes = new PushbackInputStream(in, start.length);
        bytes.unread(start, 0, bytes.readNBytes(start, 0, start.length));
        try (IOContext context = new IOContext(
                StreamReadConstraints.defaults(),
                StreamWriteConstraints.defaults(),
                ErrorReportConfiguration.defaults(),
                new BufferRecycler(),
                ContentReference.unknown(),
                false)) {
            charset = Charset.forName(new ByteSourceJsonBootstrapper(context, start, 0, start.length)
                    .detectEncoding()
                    .getJavaName());
        } catch (CharConversionException e) {
            throw new InvalidEntryException("line 1: the file is not text");
        }
        decoded = new InputStreamReader(
                bytes,
                charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith(String.valueOf(NOT_TEXT)));
    }

    @Override
    public int read(char[] target, int offset, int maxCount) throws IOException {
        if (previous == NOT_TEXT) {
            throw new InvalidEntryException("the text is not " + charset
                    + "; save the file as UTF-8, and give other bytes as key_base64 or value_base64");
        }
        int count = decoded.read(target, offset, maxCount);
        for (int i = 0; i < count; i++) {
            boolean startsLine = previous == '\n' || previous == '\r';
            previous = target[offset + i];
            if (previous == NOT_TEXT) {
                return i > 0 ? i : read(target, offset, maxCount);
            } else if (previous == '\uFEFF' && startsLine) {
                target[offset + i] = ' ';
            }
        }
        return count;
    }

    /** The stream is the caller's. */
    @Override
    public void close() {}
}
