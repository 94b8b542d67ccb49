package dev.tapekv.internal.store.format;

/**
 * A multiply-and-fold hash with a secret seed, so that clients cannot aim keys at one index page. It is part of the file
 * format: saved indexes, lost-key records and scan cursors depend on it.
 */
public record KeyHash(long seedLow, long seedHigh) {
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;

    public long of(Slice key) {
        byte[] bytes = key.array();
        int at = key.offset();
        int length = key.length();
        int end = at + length;
        long state = seedHigh;
        for (; end - at > 16; at += 16) {
            state = fold(Bytes.getLong(bytes, at) ^ seedLow, Bytes.getLong(bytes, at + 8) ^ state);
        }
        long first = 0;
        long last = 0;
        if (length >= 8) {
            first = Bytes.getLong(bytes, Math.min(at, end - 8));
            last = Bytes.getLong(bytes, end - 8);
        } else if (length >= 4) {
            first = Bytes.getInt(bytes, at);
            last = Bytes.getInt(bytes, end - 4);
        } else if (length > 0) {
            first = (bytes[at] & 0xFFL) << 16 | (bytes[at + length / 2] & 0xFF) << 8 | (bytes[end - 1] & 0xFF);
        }
        return fold(fold(first ^ seedLow, last ^ state) ^ seedHigh, ODD + 2L * length);
    }

    private static long fold(long a, long b) {
        return a * b ^ Math.multiplyHigh(a, b);
    }
}
