package dev.tapekv;

import static java.util.Comparator.naturalOrder;

import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of each plain type within an ordered key. They are stored data, and must never change. Numbers are big-endian.
 *
 * <pre>
 * byte, short, int, long   the number, with its sign bit flipped
 * boolean, char            the number: one byte, two bytes
 * float, double            the IEEE 754 bits: all flipped if negative, else only the sign
 * Instant                  [epochSecond: long][nano: 4]
 * LocalDate                [epochDay: long]
 * UUID                     its 16 bytes
 * byte[], String (UTF-8)   the bytes, with 00 as 00 FF, then 00 01
 * enum                     [ordinal: 2][name: String]
 * </pre>
 */
final class KeyComponents {
    private static final byte ESCAPED_ZERO = (byte) 0xFF;
    private static final byte END = 1;

    private static final Map<Class<?>, KeyComponent<?>> PLAIN = Stream.<KeyComponent<?>>of(
                    number(Boolean.class, 1, flag -> flag ? 1 : 0, bits -> bits != 0),
                    number(Character.class, Character.BYTES, letter -> letter, bits -> (char) bits),
                    signed(Byte.class, Byte.BYTES, number -> number, bits -> (byte) bits),
                    signed(Short.class, Short.BYTES, number -> number, bits -> (short) bits),
                    signed(Integer.class, Integer.BYTES, number -> number, bits -> (int) bits),
                    signed(Long.class, Long.BYTES, number -> number, bits -> bits),
                    signed(
                            Float.class,
                            Float.BYTES,
                            number -> flipIfNegative(Float.floatToIntBits(number)),
                            bits -> Float.intBitsToFloat(flipIfNegative((int) bits))),
                    signed(
                            Double.class,
                            Double.BYTES,
                            number -> flipIfNegative(Double.doubleToLongBits(number)),
                            bits -> Double.longBitsToDouble(flipIfNegative(bits))),
                    signed(LocalDate.class, Long.BYTES, LocalDate::toEpochDay, LocalDate::ofEpochDay),
                    new KeyComponent<>(
                            Instant.class, naturalOrder(), KeyComponents::writeInstant, KeyComponents::readInstant),
                    new KeyComponent<>(
                            UUID.class,
                            Comparator.comparing(UUID::getMostSignificantBits, Long::compareUnsigned)
                                    .thenComparing(UUID::getLeastSignificantBits, Long::compareUnsigned),
                            KeyComponents::writeUuid,
                            in -> new UUID(in.getLong(), in.getLong())),
                    new KeyComponent<>(
                            byte[].class, Arrays::compareUnsigned, KeyComponents::escape, KeyComponents::unescape),
                    new KeyComponent<>(
                            String.class,
                            KeyComponents::compareCodePoints,
                            KeyComponents::writeString,
                            KeyComponents::readString))
            .collect(Collectors.toUnmodifiableMap(KeyComponent::type, Function.identity()));

    private KeyComponents() {}

    /** Returns null for a type that has no order here. */
    @SuppressWarnings({"unchecked", "rawtypes"}) // An enum's class cannot be named.
    static @Nullable KeyComponent<?> of(Class<?> type) {
        return type.isEnum()
                ? ofEnum((Class) type)
                : PLAIN.get(MethodType.methodType(type).wrap().returnType());
    }

    /** The order of UTF-8. In UTF-16, the surrogates of the highest code points lie below U+E000. */
    static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return surrogatesLast(left.charAt(i)) - surrogatesLast(right.charAt(i));
            }
        }
        return left.length() - right.length();
    }

    private static int surrogatesLast(char unit) {
        return Character.isSurrogate(unit) ? unit + Character.MIN_SUPPLEMENTARY_CODE_POINT : unit;
    }

    private static <T extends Comparable<? super T>> KeyComponent<T> signed(
            Class<T> type, int widthBytes, ToLongFunction<T> toBits, LongFunction<T> fromBits) {
        long sign = 1L << (widthBytes * Byte.SIZE - 1);
        return number(type, widthBytes, value -> toBits.applyAsLong(value) + sign, bits -> fromBits.apply(bits - sign));
    }

    private static <T extends Comparable<? super T>> KeyComponent<T> number(
            Class<T> type, int widthBytes, ToLongFunction<T> toBits, LongFunction<T> fromBits) {
        return new KeyComponent<>(
                type, naturalOrder(), value -> bigEndian(toBits.applyAsLong(value), widthBytes), in -> {
                    long bits = 0;
                    for (int i = 0; i < widthBytes; i++) {
                        bits = (bits << Byte.SIZE) | Byte.toUnsignedLong(in.get());
                    }
                    T value = fromBits.apply(bits);
                    if (toBits.applyAsLong(value) != bits) {
                        throw new CodecException("no " + type.getSimpleName() + " is written so");
                    }
                    return value;
                });
    }

    private static byte[] bigEndian(long bits, int widthBytes) {
        byte[] bytes = new byte[widthBytes];
        for (int i = 0; i < widthBytes; i++) {
            bytes[i] = (byte) (bits >>> ((widthBytes - 1 - i) * Byte.SIZE));
        }
        return bytes;
    }

    /** Makes IEEE 754's sign and magnitude sort as a signed integer, and undoes that too. */
    private static long flipIfNegative(long bits) {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private static int flipIfNegative(int bits) {
        return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }

    private static byte[] writeInstant(Instant instant) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(instant.getEpochSecond() ^ Long.MIN_VALUE)
                .putInt(instant.getNano())
                .array();
    }

    private static Instant readInstant(ByteBuffer in) {
        return Instant.ofEpochSecond(
                in.getLong() ^ Long.MIN_VALUE, ChronoField.NANO_OF_SECOND.checkValidValue(in.getInt()));
    }

    private static byte[] writeUuid(UUID id) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    private static byte[] writeString(String text) {
        return escape(Codecs.string().encode(text));
    }

    private static String readString(ByteBuffer in) {
        return Codecs.string().decode(unescape(in));
    }

    /** The end mark sorts below every byte and every escaped zero, so a value comes before those that extend it. */
    private static byte[] escape(byte[] bytes) {
        int zeros = 0;
        for (byte each : bytes) {
            zeros += each == 0 ? 1 : 0;
        }
        ByteBuffer out = ByteBuffer.allocate(bytes.length + zeros + 2);
        for (byte each : bytes) {
            out.put(each);
            if (each == 0) {
                out.put(ESCAPED_ZERO);
            }
        }
        return out.put((byte) 0).put(END).array();
    }

    private static byte[] unescape(ByteBuffer in) {
        byte[] bytes = new byte[in.remaining()];
        for (int length = 0; ; length++) {
            byte next = in.get();
            byte mark = next == 0 ? in.get() : ESCAPED_ZERO;
            if (mark == END) {
                return Arrays.copyOf(bytes, length);
            }
            if (mark != ESCAPED_ZERO) {
                throw new CodecException("a zero byte is not escaped");
            }
            bytes[length] = next;
        }
    }

    /** The ordinal gives the order. The name keeps a stored key from reading as another constant after a change. */
    @SuppressWarnings("EnumOrdinal")
    private static <E extends Enum<E>> KeyComponent<E> ofEnum(Class<E> type) {
        E[] constants = type.getEnumConstants();
        return new KeyComponent<>(
                type,
                naturalOrder(),
                constant ->
                        KeyComponent.join(bigEndian(constant.ordinal(), Character.BYTES), writeString(constant.name())),
                in -> {
                    int ordinal = in.getChar();
                    String name = readString(in);
                    if (ordinal >= constants.length
                            || !constants[ordinal].name().equals(name)) {
                        throw new CodecException("it was written when " + name + " had the ordinal " + ordinal + " in "
                                + type.getName() + ": put that constant back, and add new ones at the end");
                    }
                    return constants[ordinal];
                });
    }
}
