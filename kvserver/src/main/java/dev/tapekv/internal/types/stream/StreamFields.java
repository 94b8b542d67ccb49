package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.collection.Element;

/**
 * The fields and values of a stream's entry, in turn. They are stored as their number, and then each after its length.
 * Numbers take seven bits a byte, the lowest first, with the top bit set in all but the last.
 */
public final class StreamFields {
    private static final int MAX_NUMBER_BYTES = 5;
    private static final int MAX_KEPT_BYTES = 64 << 10;

    private final Entry record;
    private final Element element = new Element();
    private final Slice encoded = new Slice();
    private byte[] scratch = new byte[1];
    private int offset;
    private int count;

    StreamFields(Entry record) {
        this.record = record;
    }

    /** Starts on the record that has just been found. */
    StreamFields start() {
        offset = 0;
        count = readNumber();
        return this;
    }

    /** Twice the number of fields. */
    public int count() {
        return count;
    }

    public Element next() {
        int length = readNumber();
        offset += length;
        return element.of(record, offset - length, length);
    }

    /** Encodes the arguments from one on. The result is good until this is used again. */
    Slice encode(Request request, int first) {
        long maxBytes = MAX_NUMBER_BYTES;
        for (int i = first; i < request.count(); i++) {
            maxBytes += MAX_NUMBER_BYTES + request.length(i);
        }
        Limits.checkValue(maxBytes);
        if (maxBytes > scratch.length && maxBytes <= MAX_KEPT_BYTES) {
            scratch = new byte[MAX_KEPT_BYTES];
        }
        byte[] bytes = maxBytes <= scratch.length ? scratch : new byte[(int) maxBytes];
        int end = writeNumber(request.count() - first, bytes, 0);
        for (int i = first; i < request.count(); i++) {
            Slice string = request.arg(i);
            end = writeNumber(string.length(), bytes, end);
            System.arraycopy(string.array(), string.offset(), bytes, end, string.length());
            end += string.length();
        }
        return (maxBytes <= scratch.length ? encoded : new Slice()).wrap(bytes, 0, end);
    }

    private static int writeNumber(int number, byte[] target, int at) {
        int end = at;
        int rest = number;
        for (; rest > 0x7F; rest >>>= 7) {
            target[end++] = (byte) (rest | 0x80);
        }
        target[end] = (byte) rest;
        return end + 1;
    }

    private int readNumber() {
        int number = 0;
        for (int shift = 0; ; shift += 7) {
            record.copyValue(offset++, scratch, 0, 1);
            number |= (scratch[0] & 0x7F) << shift;
            if (scratch[0] >= 0) {
                return number;
            }
        }
    }
}
