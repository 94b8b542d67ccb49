package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.compat.FeatureLevel;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a member writes to its store together with each entry. As varints:
 *
 * <pre>
 * [level][appliedIndex + 1][resumeAfter][timeMillis][lastVersion][checksum][putBytes][count]([member:text][sequence])...
 * [baseIndex + 1, from level 2]
 * </pre>
 *
 * @param level the rules that the next entry follows; a TapeKV that does not know them refuses the store
 * @param resumeAfter the applied entry, or an earlier one while a batch or round is partly in the log
 * @param checksum over every write that was executed here at level 1; equal on members that have applied the same entries
 * @param putBytes the disk that puts took at level 1, by a generous count
 * @param sequences each member's last applied {@link BatchId#sequence}
 * @param baseIndex the last entry of level 2 that could change what a write comes to
 */
public record ReplicaState(
        FeatureLevel level,
        long appliedIndex,
        RaftPosition resumeAfter,
        long timeMillis,
        long lastVersion,
        long checksum,
        long putBytes,
        Map<String, Long> sequences,
        long baseIndex) {
    public static ReplicaState first(FeatureLevel level, long timeMillis, long lastVersion) {
        long start = RaftPosition.START.index();
        return new ReplicaState(level, start, RaftPosition.START, timeMillis, lastVersion, 0, 0, Map.of(), start);
    }

    /** Null for no bytes. */
    public static @Nullable ReplicaState decode(byte[] bytes) {
        if (bytes.length == 0) {
            return null;
        }
        ByteReader in = new ByteReader(bytes);
        return new ReplicaState(
                FeatureLevel.numbered(in.number()),
                in.number() - 1,
                RaftPosition.readFrom(in),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                readSequences(in),
                in.hasMore() ? in.number() - 1 : RaftPosition.START.index());
    }

    private static Map<String, Long> readSequences(ByteReader in) {
        Map<String, Long> sequences = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            sequences.put(in.text(), in.number());
        }
        return sequences;
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter().number(level.number()).number(appliedIndex + 1);
        resumeAfter.writeTo(out);
        out.number(timeMillis)
                .number(lastVersion)
                .number(checksum)
                .number(putBytes)
                .number(sequences.size());
        sequences.forEach((member, sequence) -> out.text(member).number(sequence));
        return (replicatesEffects() ? out.number(baseIndex + 1) : out).toBytes();
    }

    public boolean replicatesEffects() {
        return level != FeatureLevel.INITIAL;
    }

    public long sequenceOf(String member) {
        return sequences.getOrDefault(member, 0L);
    }

    /** Whether the batch's number has been used, by itself or by another. */
    public boolean hasUsed(BatchId batch) {
        return batch.sequence() <= sequenceOf(batch.member());
    }

    public ReplicaState at(long index, RaftPosition resume) {
        return new ReplicaState(
                level, index, resume, timeMillis, lastVersion, checksum, putBytes, sequences, baseIndex);
    }

    /** With the applied entry as the base of the next round. */
    public ReplicaState rebased(FeatureLevel atLeast) {
        FeatureLevel newLevel = level.includes(atLeast) ? level : atLeast;
        return new ReplicaState(
                newLevel,
                appliedIndex,
                resumeAfter,
                timeMillis,
                lastVersion,
                checksum,
                putBytes,
                sequences,
                appliedIndex);
    }

    public ReplicaState atTime(long millis, long version) {
        return new ReplicaState(
                level, appliedIndex, resumeAfter, millis, version, checksum, putBytes, sequences, baseIndex);
    }

    public ReplicaState withTotals(long newChecksum, long newPutBytes) {
        return new ReplicaState(
                level,
                appliedIndex,
                resumeAfter,
                timeMillis,
                lastVersion,
                newChecksum,
                newPutBytes,
                sequences,
                baseIndex);
    }

    public ReplicaState after(BatchId batch) {
        Map<String, Long> used = new HashMap<>(sequences);
        used.put(batch.member(), batch.sequence());
        return new ReplicaState(
                level, appliedIndex, resumeAfter, timeMillis, lastVersion, checksum, putBytes, used, baseIndex);
    }
}
