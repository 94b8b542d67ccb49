package dev.tapekv.internal.store.format;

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

    @SuppressWarnings("EnumOrdinal") // The order is the format.
    public int code() {
        return ordinal();
    }

    /** As {@code TYPE} gives it. */
    public String redisName() {
        return redisName;
    }
}
