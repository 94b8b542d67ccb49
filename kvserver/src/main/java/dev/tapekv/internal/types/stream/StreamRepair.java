package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.PartTags;
import java.util.List;

/** Makes a stream that has lost parts agree with those that are left. */
public final class StreamRepair {
    private StreamRepair() {}

    public static void repair(Keys keys, Slice key) {
        StreamValue stream = new StreamValue(keys);
        stream.open(key);
        long[] greatestNumber = {0};
        for (int tag : List.of(PartTags.GROUP, PartTags.CONSUMER)) {
            stream.header.visitParts(tag, part -> {
                stream.header.findPart(part);
                greatestNumber[0] =
                        Math.max(greatestNumber[0], PartKey.longAt(keys.entry().value(), 0));
            });
        }
        ConsumerGroup.visitAll(stream, 0, Long.MAX_VALUE, StreamRepair::repairPending);
        if (stream.followParts(greatestNumber[0])) {
            stream.save();
        }
    }

    /** The group's list of pending entries counts, and each consumer's must be its share of that. */
    private static void repairPending(ConsumerGroup group) {
        PendingEntries pending = group.pending();
        pending.visit(null, StreamId.MIN, StreamId.MAX, Long.MAX_VALUE, entry -> {
            group.stream.keys.work().reset();
            if (group.findConsumer(entry.owner()) == null) {
                group.put(new StreamConsumer(
                        entry.owner(), entry.ownerNumber(), entry.deliveredMillis(), entry.deliveredMillis()));
            }
            group.stream.header.addEmptyPart(pending.consumersKey(entry.ownerNumber(), entry.id()));
            return true;
        });
        group.visitConsumers(0, Long.MAX_VALUE, pending::dropStrays);
    }
}
