package dev.tapekv.internal.store.format;

/** A key is a space and some bytes. Each space has its own indexes, and equal bytes in two of them are two keys. */
public final class Spaces {
    /** The spaces from 0 up to this are the numbered databases. Java and HTTP see the first. */
    public static final int DATABASES = 16;

    /** Holds the elements of large collections and the chunks of large strings; see {@link PartKey}. */
    public static final int PARTS = DATABASES;

    /** A power of two, so that a damaged record's number can be masked into range. Those after the parts are unused. */
    public static final int COUNT = 32;

    private Spaces() {}
}
