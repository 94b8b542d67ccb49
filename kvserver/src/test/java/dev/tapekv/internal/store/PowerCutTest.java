package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** For a long run, set {@code -Dseeds=N} and, to go on from an earlier one, {@code -DfirstSeed=N}. */
class PowerCutTest {
    /** These seeds kill the first open before it has forced the folder, and cut the power during a later one. */
    @Test
    void aNewStoresFirstSegmentNeverOutlastsItsManifest() {
        for (long seed : new long[] {11_353, 14_938}) {
            assertThat(simulate(seed, 1, null)).containsKey("cut in recovery");
        }
    }

    @Test
    void noCrashBreaksThePromise() {
        long first = Long.getLong("firstSeed", 1);
        long seeds = Long.getLong("seeds", 200);
        Map<String, Integer> tally = simulate(first, seeds, null);
        System.out.printf(
                "seeds %d to %d, %d power cuts: %s%n",
                first, first + seeds - 1, seeds * PowerCutSimulation.CUTS, tally);
        if (seeds >= 200) {
            assertThat(tally)
                    .containsKeys(
                            "cut in recovery",
                            "cut in the upgrade",
                            "writes and forces in the middle of a pass",
                            "cut in a write",
                            "cut in a commit's force",
                            "cut in compaction",
                            "cut in close and its checkpoint",
                            "cut in a checkpoint",
                            "checkpoints",
                            "checkpoints given up",
                            "starts with a checkpoint's tree",
                            "failed calls that ended a run",
                            "cut in setting the time back",
                            "times set back at a start",
                            "times set back while running",
                            "refused writes",
                            "writes refused by a failed call",
                            "starts that lost unforced writes");
        }
    }

    @ParameterizedTest
    @EnumSource
    void takingOutAForceIsCaught(SimulatedDisk.Force force) {
        assertThatThrownBy(() -> simulate(1, 200, force))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("seed");
    }

    private static Map<String, Integer> simulate(long firstSeed, long seeds, SimulatedDisk.Force ignoredForce) {
        Map<String, Integer> tally = new TreeMap<>();
        for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
            PowerCutSimulation simulation;
            try {
                simulation = new PowerCutSimulation(seed, ignoredForce);
                simulation.run();
            } catch (AssertionError | IOException | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
            simulation.tally.forEach((event, count) -> tally.merge(event, count, Integer::sum));
        }
        return tally;
    }
}
