package dev.tapekv;

import dev.tapekv.internal.keys.KeyEncoder;
import dev.tapekv.structs.Flyweight;
import dev.tapekv.structs.LayoutMismatchException;
import dev.tapekv.structs.StructType;
import java.util.function.Predicate;

/** Records as structs, behind their layout's fingerprint. Only this class needs the optional structs module. */
final class StructCodec<R extends Record> implements Codec<R>, KeyEncoder<R> {
    private final StructType<R, ?> type;

    StructCodec(StructType<R, ?> type) {
        this.type = type;
    }

    static <S extends Flyweight<?, S>> Decoder<S> into(S flyweight) {
        StructType<?, S> type = flyweight.structType();
        return (bytes, offset, length) -> {
            try {
                return type.decodeInto(bytes, offset, length, flyweight);
            } catch (LayoutMismatchException e) {
                throw new CodecException(String.valueOf(e.getMessage()), e);
            }
        };
    }

    @Override
    public byte[] encode(R value) {
        try {
            return type.encode(value);
        } catch (IllegalArgumentException e) {
            throw new CodecException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public byte[] encodeKey(R key, Predicate<byte[]> isStored) {
        return CanonicalKeys.encode(this, Record.class, key, this::encode, isStored);
    }

    @Override
    public R decode(byte[] bytes, int offset, int length) {
        try {
            return type.decode(bytes, offset, length);
        } catch (LayoutMismatchException | IllegalStateException e) {
            throw new CodecException(String.valueOf(e.getMessage()), e);
        }
    }
}
