package dev.tapekv.internal.cluster.lead;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClockQuorumTest {
    private static final long OWN = 1_800_000_000_000L;
    private static final long AHEAD = OWN + 3_600_000;

    private final List<String> lines = new ArrayList<>();
    private List<Long> clocks = List.of();
    private int asked;
    private final ClockQuorum quorum = new ClockQuorum(() -> OWN, this::ask, lines::add);

    private List<Long> ask() {
        asked++;
        return clocks;
    }

    private boolean confirmedBy(Long... members) {
        clocks = List.of(members);
        return quorum.reconsider(AHEAD);
    }

    @Test
    void itTakesAMajorityOfAllMembers() {
        assertThat(confirmedBy(OWN)).isTrue();
        assertThat(confirmedBy(OWN, OWN + 900, AHEAD)).isTrue();
        assertThat(confirmedBy(OWN, OWN - 900, 0L)).isTrue();
        assertThat(lines).isEmpty();

        assertThat(confirmedBy(OWN, AHEAD, AHEAD)).isFalse();
        assertThat(confirmedBy(OWN, 0L, 0L)).isFalse();
        assertThat(confirmedBy(OWN, OWN - 60_000, OWN + 60_000)).isFalse();
        assertThat(confirmedBy(OWN, OWN, AHEAD, AHEAD)).isFalse();
        assertThat(lines).singleElement().asString().contains("no majority confirms it");
    }

    @Test
    void writesWaitForTheMembersOnlyOnce() {
        assertThat(quorum.confirmsAhead(OWN + 1000)).isFalse();
        assertThat(asked).isZero();

        clocks = List.of(OWN, AHEAD, 0L);
        assertThat(quorum.confirmsAhead(AHEAD)).isFalse();
        assertThat(quorum.confirmsAhead(AHEAD)).isFalse();
        assertThat(asked).isOne();

        assertThat(confirmedBy(OWN, AHEAD, OWN)).isTrue();
        assertThat(quorum.confirmsAhead(AHEAD)).isTrue();
        assertThat(asked).isEqualTo(2);
    }
}
