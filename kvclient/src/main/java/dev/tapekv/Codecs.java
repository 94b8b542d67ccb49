package dev.tapekv;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tapekv.structs.Flyweight;
import dev.tapekv.structs.StructType;
import java.util.List;
import java.util.Objects;

/**
 * The usual codecs. Any thread may call these methods, and share what they return. Making an object codec takes
 * milliseconds, so keep it. If its library is missing, the {@link CodecException} names the dependency to add.
 */
public final class Codecs {
    private static final Codec<byte[]> BYTES = new BytesCodec();
    private static final Codec<String> STRING = new Utf8Codec();
    private static final Codec<Long> LONGS = new DecimalCodec();

    private Codecs() {}

    /** Bytes as they are. */
    public static Codec<byte[]> bytes() {
        return BYTES;
    }

    /** UTF-8. What is not valid Unicode is refused, never replaced. */
    public static Codec<String> string() {
        return STRING;
    }

    /** Decimal text, so that {@code INCR} and curl understand it too. */
    public static Codec<Long> longs() {
        return LONGS;
    }

    /**
     * A {@code @Struct} record, as in {@code Codecs.struct(PriceUpdateStruct.TYPE)}. A value that was written with another
     * layout is refused. Needs {@code dev.tapekv:structs}.
     */
    public static <R extends Record> Codec<R> struct(StructType<R, ?> type) {
        return new StructCodec<>(type);
    }

    /**
     * Copies what {@link #struct} wrote to where {@code flyweight} lies. Keep the decoder and pass it to {@link
     * KeyValueStore#get(byte[], Decoder)}: an embedded read then allocates nothing. Like its flyweight, this decoder is for
     * one thread at a time.
     */
    public static <S extends Flyweight<?, S>> Decoder<S> structInto(S flyweight) {
        return StructCodec.into(flyweight);
    }

    /**
     * JSON, by Jackson, which other languages and curl can read. It stores the fields of a record, or of a class with a
     * constructor without arguments, and follows Jackson's annotations. It survives added fields. A value that would
     * read back as another, such as a {@code Long} in a {@code Map<String, Object>}, is refused when it is written.
     */
    public static <T> Codec<T> json(Class<T> type) {
        Libraries.require(
                "Codecs.json",
                "com.fasterxml.jackson.databind.ObjectMapper",
                "com.fasterxml.jackson.core:jackson-databind");
        return new JsonCodec<>(type, null);
    }

    /** As {@link #json(Class)}, for a generic type: {@code Codecs.json(new TypeReference<List<Long>>() {})}. */
    public static <T> Codec<T> json(TypeReference<T> type) {
        return new JsonCodec<>(type.getType(), null);
    }

    /**
     * JSON as your own mapper writes and reads it. Finish setting the mapper up first. Each value is read back when it is
     * written, and refused if it differs.
     */
    public static <T> Codec<T> json(Class<T> type, ObjectMapper mapper) {
        return new JsonCodec<>(type, Objects.requireNonNull(mapper, "mapper"));
    }

    /** As {@link #json(Class, ObjectMapper)}, for a generic type. */
    public static <T> Codec<T> json(TypeReference<T> type, ObjectMapper mapper) {
        return new JsonCodec<>(type.getType(), Objects.requireNonNull(mapper, "mapper"));
    }

    /**
     * FST, for any graph of {@link java.io.Serializable} objects, cycles included. It survives no change to the fields of
     * a class, and says so when it meets one. Decode only what trusted programs wrote: a few forged bytes can exhaust the
     * heap. It needs JVM flags, which the exception lists if they are missing.
     *
     * @param alsoAllowed classes that may occur although no declaration leads to them from {@code type}, such as
     *     subclasses. The JDK's plain values and collections always may; any other class is refused.
     */
    public static <T> Codec<T> fst(Class<T> type, Class<?>... alsoAllowed) {
        Libraries.requireOpenedFor(Libraries.require(
                "Codecs.fst", "org.nustaq.serialization.FSTConfiguration", "de.ruedigermoeller:fst:3.0.4-jdk17"));
        return new FstCodec<>(type, List.of(alsoAllowed));
    }

    /**
     * Apache Fory, for any graph of objects, cycles included. It survives added and removed fields. Decode only what
     * trusted programs wrote.
     *
     * @param alsoAllowed as for {@link #fst}
     */
    public static <T> Codec<T> fory(Class<T> type, Class<?>... alsoAllowed) {
        Libraries.require("Codecs.fory", "org.apache.fory.Fory", "org.apache.fory:fory-core:1.6.0");
        return new ForyCodec<>(type, List.of(alsoAllowed));
    }
}
