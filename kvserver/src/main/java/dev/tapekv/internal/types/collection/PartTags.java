package dev.tapekv.internal.types.collection;

/** The byte that follows the id in the key of a part, and says which kind of part it is. A list's parts have none. */
public final class PartTags {
    /** Of a hash, set or sorted set. */
    public static final int MEMBER = 'm';

    /** Of a sorted set, for the order by score. */
    public static final int SCORE = 's';

    // Of a stream.
    public static final int ENTRY = 'e';
    public static final int GROUP = 'g';
    public static final int CONSUMER = 'c';
    public static final int PENDING_IN_GROUP = 'p';
    public static final int PENDING_FOR_CONSUMER = 'q';

    private PartTags() {}
}
