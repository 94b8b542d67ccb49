package dev.tapekv.internal.cluster.entry;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a member writes to its store together with each entry. As varints:
 *
 * <pre>[format][appliedIndex + 1][resumeAfter][timeMillis][lastVersion][checksum][putBytes][count]([member:text][sequence])...</pre>
 *
 * @param resumeAfter the applied entry, or an earlier one while a batch is partly in the log
 * @param checksum over every write since the cluster began; equal on members that have applied the same entries
 * @param putBytes the disk that puts have taken since then, by a generous count
 * @param sequences each member's last applied {@link BatchFragment#sequence}
 */
public record ReplicaState(
        long appliedIndex,
        RaftPosition resumeAfter,
        long timeMillis,
        long lastVersion,
        long checksum,
        long putBytes,
        Map<String, Long> sequences) {
    private static final int FORMAT = 1;

    public static ReplicaState first(long timeMillis, long lastVersion) {
        return new ReplicaState(
                RaftPosition.START.index(), RaftPosition.START, timeMillis, lastVersion, 0, 0, Map.of());
    }

    /** Null for no bytes. */
    public static @Nullable ReplicaState decode(byte[] bytes) {
        if (bytes.length == 0) {
            return null;
        }
        ByteReader in = new ByteReader(bytes);
        if (in.number() != FORMAT) {
            throw new TapeKvException("the store was replicated by a newer TapeKV; upgrade TapeKV");
        }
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
        return new ReplicaState(appliedIndex, resumeAfter, timeMillis, lastVersion, checksum, putBytes, sequences);
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter().number(FORMAT).number(appliedIndex + 1);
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

    public ReplicaState at(long index, RaftPosition resume) {
        return new ReplicaState(index, resume, timeMillis, lastVersion, checksum, putBytes, sequences);
    }

    public ReplicaState after(
            BatchFragment last, long newTimeMillis, long newLastVersion, long newChecksum, long newPutBytes) {
        Map<String, Long> newSequences = new HashMap<>(sequences);
        newSequences.put(last.member(), last.sequence());
        return new ReplicaState(
                appliedIndex, resumeAfter, newTimeMillis, newLastVersion, newChecksum, newPutBytes, newSequences);
    }
}
