package dev.tapekv;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.UUID;

/** The usual codecs for the keys of a sorted map. Any thread may call these methods, and share what they return. */
public final class OrderedCodecs {
    private static final OrderedCodec<String> STRING =
            new WholeKeyCodec<>(String.class, Codecs.string(), KeyComponents::compareCodePoints);
    private static final OrderedCodec<byte[]> BYTES =
            new WholeKeyCodec<>(byte[].class, Codecs.bytes(), Arrays::compareUnsigned);

    private OrderedCodecs() {}

    /**
     * Strings by code point, which differs from {@link String#compareTo} beyond the Basic Multilingual Plane. The bytes are
     * those of {@link Codecs#string()}, so a map that was written with that codec can be opened as a sorted one.
     */
    public static OrderedCodec<String> string() {
        return STRING;
    }

    /** Bytes as they are, compared as unsigned. */
    public static OrderedCodec<byte[]> bytes() {
        return BYTES;
    }

    /** Longs by value, in eight bytes. {@link Codecs#longs()} writes decimal text instead, which does not sort. */
    public static OrderedCodec<Long> longs() {
        return ComponentKeyCodec.of(Long.class);
    }

    /** Integers by value. */
    public static OrderedCodec<Integer> ints() {
        return ComponentKeyCodec.of(Integer.class);
    }

    /** Shorts by value. */
    public static OrderedCodec<Short> shorts() {
        return ComponentKeyCodec.of(Short.class);
    }

    /** Doubles as by {@link Double#compare}: {@code -0.0} is a key before {@code 0.0}, and all NaNs are one last key. */
    public static OrderedCodec<Double> doubles() {
        return ComponentKeyCodec.of(Double.class);
    }

    /** Floats, ordered like {@link #doubles()}. */
    public static OrderedCodec<Float> floats() {
        return ComponentKeyCodec.of(Float.class);
    }

    /** Instants, earliest first, to the nanosecond. */
    public static OrderedCodec<Instant> instants() {
        return ComponentKeyCodec.of(Instant.class);
    }

    /** Dates, earliest first. */
    public static OrderedCodec<LocalDate> localDates() {
        return ComponentKeyCodec.of(LocalDate.class);
    }

    /** UUIDs in the order of their text. {@link UUID#compareTo} differs, since it takes each half as signed. */
    public static OrderedCodec<UUID> uuids() {
        return ComponentKeyCodec.of(UUID.class);
    }

    /**
     * A composite key, ordered by its first component, then its second, and so on. A component is a primitive or its box,
     * one of the types above, an enum, or such a record, and is never null.
     *
     * <p>The components' types and order are part of the stored keys; their names are not. Enums sort as declared, so add
     * constants only at the end: a stored key whose constant was moved or renamed is no longer found, and reading it
     * throws a {@link CodecException} that names the constant.
     *
     * @throws CodecException if a component is of another type
     */
    public static <R extends Record> OrderedCodec<R> record(Class<R> type) {
        return ComponentKeyCodec.of(type);
    }
}
