package dev.tapekv;

import java.util.Comparator;

/**
 * A codec for the keys of a sorted map: its bytes, compared as unsigned, sort as its keys do. {@link OrderedCodecs} has
 * the usual ones. Many threads call one codec at once.
 *
 * @param <T> the type of the keys
 */
public interface OrderedCodec<T> extends Codec<T> {
    /** The order of the keys' bytes. Two keys compare as equal exactly when their bytes are the same. */
    Comparator<T> comparator();

    /**
     * Returns the bytes that exactly the keys with these leading components start with. Components match whole: {@code
     * "c4"} does not match a record whose first component is {@code "c42"}. A key that is just a string or bytes matches by
     * its ordinary prefix. With no components, the result is empty.
     *
     * @throws IllegalArgumentException if there are more components than a key has, or one is of the wrong type
     */
    byte[] prefix(Object... leading);
}
