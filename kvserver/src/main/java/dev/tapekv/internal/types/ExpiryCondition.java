package dev.tapekv.internal.types;

/** What must be true of a key's expiry for it to be replaced. Having none counts as expiring last of all. */
public enum ExpiryCondition {
    ALWAYS,
    IF_NONE,
    IF_ANY,
    IF_LATER,
    IF_EARLIER,
    IF_ANY_AND_EARLIER;

    boolean allows(long oldMillis, long newMillis) {
        boolean expires = oldMillis != Keys.NEVER;
        return switch (this) {
            case ALWAYS -> true;
            case IF_NONE -> !expires;
            case IF_ANY -> expires;
            case IF_LATER -> expires && newMillis > oldMillis;
            case IF_EARLIER -> !expires || newMillis < oldMillis;
            case IF_ANY_AND_EARLIER -> expires && newMillis < oldMillis;
        };
    }
}
