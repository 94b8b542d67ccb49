package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.compat.FeatureLevel;

/**
 * The start of an entry. An entry is a header and a {@link BatchFragment}, or a header alone, or is empty. Every header
 * begins with its level, so that a member that does not know it reads no further.
 */
public interface EntryHeader {
    /** The cluster is at this level from here on, at least. */
    FeatureLevel level();

    /** The leader's clock. */
    long timeMillis();

    byte[] encode();
}
