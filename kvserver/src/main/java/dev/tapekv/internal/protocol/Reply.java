package dev.tapekv.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;

/** Where a handler writes its reply, in the types of RESP3. The bytes that it is given are not kept. */
public interface Reply {
    /** Whether the reader tells maps and sets from arrays. */
    boolean isResp3();

    void ok();

    void simple(String text);

    /** For a constant without line breaks. */
    void simple(byte[] text);

    /** The line starts with its prefix, such as {@code ERR}. */
    void error(String line);

    void integer(long value);

    /** 1 or 0, in both protocols. */
    default void flag(boolean value) {
        integer(value ? 1 : 0);
    }

    /** A double, which in RESP2 is a string. */
    default void number(double value) {
        bulk(Doubles.format(value));
    }

    void nil();

    void nilArray();

    /** Starts an array; its elements must follow. */
    void array(int count);

    /** Starts a map, which in RESP2 is a flat array; its keys and values must follow. */
    void map(int pairCount);

    /** Starts a set, which in RESP2 is an array. */
    void set(int count);

    void bulk(byte[] bytes, int offset, int length);

    default void bulk(String text) {
        bulk(text.getBytes(UTF_8));
    }

    default void bulk(byte[] bytes) {
        bulk(bytes, 0, bytes.length);
    }

    default void bulk(Slice slice) {
        bulk(slice.array(), slice.offset(), slice.length());
    }

    /** The entry's value, which the store's lock must still cover. */
    void value(Entry entry);

    /** Likewise a part of it; {@code to} is exclusive. */
    void valueRange(Entry entry, int from, int to);

    /** Whether {@link #value} may be given an entry that {@linkplain Entry#isUnchecked is unchecked}. */
    boolean checksValues();

    /** Text for people, as {@code INFO} gives it. */
    void verbatim(String text);

    /** About how many bytes have been written so far. */
    long position();

    /** Takes back what the running command has written since an earlier {@link #position}. */
    void truncate(long position);
}
