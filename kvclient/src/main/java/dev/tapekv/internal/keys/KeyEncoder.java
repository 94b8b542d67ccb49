package dev.tapekv.internal.keys;

import java.util.function.Predicate;

/** A codec whose {@code encode} may give equal objects different bytes, and which has another way to encode keys. */
public interface KeyEncoder<T> {
    /**
     * Returns the bytes that all equal keys share, unless the store holds the key under the bytes of {@code encode}.
     *
     * @param isStored whether the map has an entry under these bytes; asked only if the two forms differ
     */
    byte[] encodeKey(T key, Predicate<byte[]> isStored);
}
