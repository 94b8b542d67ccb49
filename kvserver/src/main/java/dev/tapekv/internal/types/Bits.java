package dev.tapekv.internal.types;

import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;
import java.util.List;

/** Strings as arrays of bits, numbered from the top bit of the first byte. It reads a value a piece at a time. */
public final class Bits {
    /** How {@link #combine} joins its sources. */
    public enum Operator {
        AND,
        OR,
        XOR,
        NOT
    }

    private static final int PIECE_BYTES = 16 << 10;

    private final Keys keys;
    private final Strings strings;
    private final Entry entry;
    private final Slice oneByte = Slice.of(new byte[1]);
    private byte[] piece = {};

    public Bits(Keys keys, Strings strings) {
        this.keys = keys;
        this.strings = strings;
        this.entry = keys.entry();
    }

    public boolean get(Slice key, long bit) {
        return bit >> 3 < strings.length(key) && (byteAt(bit >> 3) & maskOf(bit)) != 0;
    }

    /** Returns what the bit was. */
    public boolean set(Slice key, long bit, boolean on, MemoryQuota quota) {
        boolean inside = bit >> 3 < strings.length(key);
        int old = inside ? byteAt(bit >> 3) : 0;
        boolean was = (old & maskOf(bit)) != 0;
        if (!inside || was != on) {
            oneByte.array()[0] = (byte) (on ? old | maskOf(bit) : old & ~maskOf(bit));
            strings.setRange(key, bit >> 3, oneByte, quota);
        }
        return was;
    }

    /** Zeros follow the end of the string. */
    public long get(Slice key, BitField field) {
        byte[] bytes = bytesOf(key, field);
        long bits = 0;
        for (int i = 0, at = (int) (field.firstBit() & 7); i < field.width(); i++, at++) {
            bits = bits << 1 | ((bytes[at >> 3] & maskOf(at)) != 0 ? 1 : 0);
        }
        return field.wrap(bits);
    }

    public void set(Slice key, BitField field, long number, MemoryQuota quota) {
        byte[] bytes = bytesOf(key, field);
        for (int i = field.width() - 1, at = (int) (field.firstBit() & 7); i >= 0; i--, at++) {
            bytes[at >> 3] =
                    (byte) ((number >> i & 1) != 0 ? bytes[at >> 3] | maskOf(at) : bytes[at >> 3] & ~maskOf(at));
        }
        strings.setRange(key, field.firstBit() >> 3, Slice.of(bytes), quota);
    }

    /** Adds zeros to a string that is shorter. */
    public void extend(Slice key, long length, MemoryQuota quota) {
        if (strings.length(key) < length) {
            strings.setRange(key, length - 1, Slice.of(new byte[1]), quota);
        }
    }

    private byte[] bytesOf(Slice key, BitField field) {
        int start = (int) (field.firstBit() >> 3);
        byte[] bytes = new byte[(int) field.endByte() - start];
        int present = Math.min(bytes.length, strings.length(key) - start);
        if (present > 0) {
            keys.work().spend(entry.isChunked() ? entry.chunkBytes() : 0);
            entry.copyValue(start, bytes, 0, present);
        }
        return bytes;
    }

    private int byteAt(long index) {
        entry.copyValue((int) index, oneByte.array(), 0, 1);
        return oneByte.byteAt(0);
    }

    private static int maskOf(long bit) {
        return 0x80 >> (bit & 7);
    }

    /** Counts the ones from bit {@code first} to bit {@code last} of the string that was just found. */
    public long countFound(long first, long last) {
        long ones = 0;
        for (int start = (int) (first >> 3); start <= last >> 3; start += PIECE_BYTES) {
            int count = load(start, first, last, false);
            for (int i = 0; i < count; i++) {
                ones += Integer.bitCount(piece[i] & 0xFF);
            }
        }
        return ones;
    }

    /** The first such bit in that range, or -1. */
    public long searchFound(boolean on, long first, long last) {
        for (int start = (int) (first >> 3); start <= last >> 3; start += PIECE_BYTES) {
            int count = load(start, first, last, !on);
            for (int i = 0; i < count; i++) {
                if (piece[i] != 0) {
                    return 8L * (start + i) + Integer.numberOfLeadingZeros(piece[i] << 24);
                }
            }
        }
        return -1;
    }

    /** Fills {@link #piece} from a byte on, with the bits outside the range as zeros. Returns its length. */
    private int load(int start, long first, long last, boolean inverted) {
        int count = read(start, (int) (last >> 3) + 1);
        for (int i = 0; inverted && i < count; i++) {
            piece[i] = (byte) ~piece[i];
        }
        if (start == first >> 3) {
            piece[0] &= (byte) (0xFF >> (first & 7));
        }
        if (start + count - 1 == last >> 3) {
            piece[count - 1] &= (byte) (0xFF << (7 - (last & 7)));
        }
        return count;
    }

    private int read(int start, int end) {
        if (piece.length == 0) {
            piece = new byte[PIECE_BYTES];
        }
        int count = Math.min(PIECE_BYTES, end - start);
        keys.work().spend(count);
        entry.copyValue(start, piece, 0, count);
        return count;
    }

    /** Stores the result, which is as long as the longest source, and returns its length. An empty one is no key. */
    public int combine(Operator operator, Slice target, List<Slice> sources, MemoryQuota quota) {
        int length = sources.stream().mapToInt(strings::length).max().orElse(0);
        if (length == 0) {
            keys.delete(target);
            return 0;
        }
        quota.reserve(length);
        try {
            byte[] result = new byte[length];
            for (int i = 0; i < sources.size(); i++) {
                merge(i == 0 && operator == Operator.AND ? Operator.OR : operator, sources.get(i), result);
            }
            strings.put(target, Slice.of(result));
        } finally {
            quota.release(length);
        }
        return length;
    }

    private void merge(Operator operator, Slice source, byte[] result) {
        int length = strings.length(source);
        for (int start = 0; start < length; start += PIECE_BYTES) {
            int count = read(start, length);
            for (int i = 0; i < count; i++) {
                result[start + i] = (byte)
                        switch (operator) {
                            case AND -> result[start + i] & piece[i];
                            case OR -> result[start + i] | piece[i];
                            case XOR -> result[start + i] ^ piece[i];
                            case NOT -> ~piece[i];
                        };
            }
        }
        if (operator == Operator.AND) {
            keys.work().spend(result.length - length);
            Arrays.fill(result, length, result.length, (byte) 0);
        }
    }
}
