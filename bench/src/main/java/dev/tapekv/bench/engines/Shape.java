package dev.tapekv.bench.engines;

/** How many entries a store will hold, and how large each is: what the peers that need sizing are told. */
public record Shape(int entries, int keyBytes, int valueBytes) {
    /** That of {@code map} and {@code ranges}. */
    public static Shape standard(int entries) {
        return new Shape(entries, Engine.KEY_BYTES, Engine.VALUE_BYTES);
    }

    public long bytes() {
        return (long) entries * (keyBytes + valueBytes);
    }
}
