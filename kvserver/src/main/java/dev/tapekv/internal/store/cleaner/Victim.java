package dev.tapekv.internal.store.cleaner;

import dev.tapekv.internal.store.log.Segment;

/**
 * A segment that a pass is to empty.
 *
 * @param keepsTombstones whether an earlier segment may hold a put that one of its tombstones hides
 * @param doubtful whether its records cannot all be read, so that the index must tell where the live ones are
 */
record Victim(Segment segment, boolean keepsTombstones, boolean doubtful) {}
