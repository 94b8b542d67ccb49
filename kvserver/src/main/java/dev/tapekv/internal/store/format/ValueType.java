package dev.tapekv.internal.store.format;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a key holds. The order is part of the file format. */
public enum ValueType {
    STRING("string"),
    HASH("hash"),
    LIST("list"),
    SET("set"),
    SORTED_SET("zset"),
    STREAM("stream");

    private static final ValueType[] BY_CODE = values();

    private final String redisName;

    ValueType(String redisName) {
        this.redisName = redisName;
    }

    /** Only a record that has not been checked can have a code that is out of range. */
    public static ValueType of(int code) {
        return BY_CODE[code % BY_CODE.length];
    }

    /** Null if Redis has no such type, or has and TapeKV does not. */
    public static @Nullable ValueType named(String redisName) {
        return Arrays.stream(BY_CODE)
                .filter(type -> type.redisName.equals(redisName))
                .findAny()
                .orElse(null);
    }

    @SuppressWarnings("EnumOrdinal") // The order is the format.
    public int code() {
        return ordinal();
    }

    /** As {@code TYPE} gives it. */
    public String redisName() {
        return redisName;
    }
}
