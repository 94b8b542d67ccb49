package dev.tapekv.internal.map;

import dev.tapekv.Codec;
import dev.tapekv.Codecs;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.keys.KeyEncoder;
import java.util.Arrays;
import java.util.Objects;

/** The part of a store's keys that one map owns: its prefix, then the key as its codec writes it. */
@SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
public record MapKeyPrefix<K>(byte[] prefix, Codec<K> codec) {
    public static final char SEPARATOR = ':';

    public MapKeyPrefix {
        Objects.requireNonNull(codec, "keyCodec");
    }

    public static <K> MapKeyPrefix<K> whole(Codec<K> codec) {
        return new MapKeyPrefix<>(new byte[0], codec);
    }

    public static <K> MapKeyPrefix<K> named(String name, Codec<K> codec) {
        if (name.isEmpty() || name.indexOf(SEPARATOR) >= 0) {
            throw new IllegalArgumentException("a map's name must not be empty or contain a colon: \"" + name + "\"");
        }
        return new MapKeyPrefix<>(Codecs.string().encode(name + SEPARATOR), codec);
    }

    boolean isWhole() {
        return prefix.length == 0;
    }

    @SuppressWarnings("unchecked") // Map's queries take any object; the codec throws ClassCastException, as Map allows.
    byte[] encode(Object key) {
        return prefixed(codec.encode((K) Objects.requireNonNull(key, "key")));
    }

    /** As {@link #encode(Object)}, for a codec whose keys the store may hold in more than one form. */
    @SuppressWarnings("unchecked") // As above.
    byte[] encode(Object key, ByteStore store) {
        return codec instanceof KeyEncoder<?> objects
                ? prefixed(((KeyEncoder<K>) objects)
                        .encodeKey((K) Objects.requireNonNull(key, "key"), own -> store.contains(prefixed(own))))
                : encode(key);
    }

    byte[] prefixed(byte[] own) {
        if (isWhole()) {
            return own;
        }
        byte[] full = Arrays.copyOf(prefix, prefix.length + own.length);
        System.arraycopy(own, 0, full, prefix.length, own.length);
        return full;
    }

    K decode(byte[] full) {
        return codec.decode(full, prefix.length, full.length - prefix.length);
    }
}
