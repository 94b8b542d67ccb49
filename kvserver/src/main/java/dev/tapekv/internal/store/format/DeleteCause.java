package dev.tapekv.internal.store.format;

/** Why a delete record was written. The order is part of the file format. */
public enum DeleteCause {
    DELETED,
    EXPIRED,
    EVICTED;

    private static final DeleteCause[] BY_CODE = values();

    public static DeleteCause of(int code) {
        return BY_CODE[code % BY_CODE.length];
    }

    @SuppressWarnings("EnumOrdinal") // The order is the format.
    public int code() {
        return ordinal();
    }
}
