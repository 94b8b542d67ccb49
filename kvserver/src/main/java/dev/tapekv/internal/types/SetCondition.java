package dev.tapekv.internal.types;

/** What must be true of a key for a write to it to go ahead. */
public enum SetCondition {
    ALWAYS,
    IF_ABSENT,
    IF_PRESENT,
    /** It is present, with exactly the expected value. */
    IF_EQUAL
}
