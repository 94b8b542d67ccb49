package dev.tapekv.internal.cluster.format1;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** This member's checksums after its latest entries, to compare with the one that the leader had a moment ago. */
public final class ChecksumHistory {
    private static final int ENTRIES = 256;

    private final @Nullable ReplicaState[] recent = new ReplicaState[ENTRIES];

    public void add(ReplicaState state) {
        recent[Math.floorMod(state.appliedIndex(), ENTRIES)] = state;
    }

    public void clear() {
        Arrays.fill(recent, null);
    }

    public void check(CommandHeader header) {
        ReplicaState then = recent[Math.floorMod(header.checkedIndex(), ENTRIES)];
        if (then != null && then.appliedIndex() == header.checkedIndex()) {
            check(then, header.checksum());
        }
    }

    /** Throws a {@link DamagedDataException} if they differ. */
    public static void check(ReplicaState own, long leadersChecksum) {
        if (own.checksum() != leadersChecksum) {
            throw new DamagedDataException("up to entry " + own.appliedIndex() + " this member has written something"
                    + " else than the leader; is an atomic procedure not deterministic, or not the same on both?");
        }
    }
}
