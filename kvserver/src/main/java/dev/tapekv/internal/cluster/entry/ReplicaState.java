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
 * <pre>[level][appliedIndex + 1][resumeAfter][timeMillis][lastVersion][checksum][putBytes][count]([member:text][sequence])...</pre>
 *
 * @param level the rules that the next entry follows; a TapeKV that does not know them refuses the store
 * @param resumeAfter the applied entry, or an earlier one while a batch is partly in the log
 * @param checksum over every write since the cluster began; equal on members that have applied the same entries
 * @param putBytes the disk that puts have taken since then, by a generous count
 * @param sequences each member's last applied {@link BatchFragment#sequence}
 */
public record ReplicaState(
        FeatureLevel level,
        long appliedIndex,
        RaftPosition resumeAfter,
        long timeMillis,
        long lastVersion,
        long checksum,
        long putBytes,
        Map<String, Long> sequences) {
    public static ReplicaState first(FeatureLevel level, long timeMillis, long lastVersion) {
        return new ReplicaState(
                level, RaftPosition.START.index(), RaftPosition.START, timeMillis, lastVersion, 0, 0, Map.of());
    }

    /** Null for no bytes. */
    public static @Nullable ReplicaState decode(byte[] bytes) {
        if (bytes.length == 0) {
            return null;
        }
        ByteReader in = new ByteReader(bytes);
        FeatureLevel level = FeatureLevel.numbered(in.number());
        long appliedIndex = in.number() - 1;
        RaftPosition resumeAfter = RaftPosition.readFrom(in);
        long timeMillis = in.number();
        long lastVersion = in.number();
        long checksum = in.number();
        long putBytes = in.number();
        Map<String, Long> sequences = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            sequences.put(in.text(), in.number());
        }
        return new ReplicaState(
                level, appliedIndex, resumeAfter, timeMillis, lastVersion, checksum, putBytes, sequences);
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
        return out.toBytes();
    }

    public long sequenceOf(String member) {
        return sequences.getOrDefault(member, 0L);
    }

    public ReplicaState at(long index, RaftPosition resume, FeatureLevel atLeast) {
        return new ReplicaState(
                level.includes(atLeast) ? level : atLeast,
                index,
                resume,
                timeMillis,
                lastVersion,
                checksum,
                putBytes,
                sequences);
    }

    public ReplicaState atTime(long millis) {
        return new ReplicaState(level, appliedIndex, resumeAfter, millis, lastVersion, checksum, putBytes, sequences);
    }

    public ReplicaState after(
            BatchFragment last, long newTimeMillis, long newLastVersion, long newChecksum, long newPutBytes) {
        Map<String, Long> newSequences = new HashMap<>(sequences);
        newSequences.put(last.member(), last.sequence());
        return new ReplicaState(
                level,
                appliedIndex,
                resumeAfter,
                newTimeMillis,
                newLastVersion,
                newChecksum,
                newPutBytes,
                newSequences);
    }
}
