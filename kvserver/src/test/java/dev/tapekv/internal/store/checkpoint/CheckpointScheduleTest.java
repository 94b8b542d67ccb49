package dev.tapekv.internal.store.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointScheduleTest {
    private static final long CHECKPOINT_BYTES = 3L << 30;

    private final CheckpointSchedule schedule = new CheckpointSchedule(4 << 20);
    private long replayBytes;

    /** Returns how many checkpoints were taken. */
    private int write(long bytesASecond, int seconds) {
        int taken = 0;
        for (int second = 0; second < seconds; second++) {
            replayBytes += bytesASecond;
            if (schedule.tick(CHECKPOINT_BYTES, replayBytes, replayBytes)) {
                replayBytes = 0;
                taken++;
            }
        }
        return taken;
    }

    @ParameterizedTest
    @ValueSource(longs = {2 << 20, 30 << 20, 400 << 20})
    void underSustainedWritesTheyTakeNoMoreThanTheLog(long bytesASecond) {
        int seconds = 10_000;
        long logBytes = bytesASecond * seconds;
        assertThat(write(bytesASecond, seconds) * CHECKPOINT_BYTES).isBetween(logBytes / 2, logBytes);
    }

    @Test
    void oneFollowsSoonAfterEachLargeBurst() {
        for (int burst = 0; burst < 3; burst++) {
            assertThat(write(100 << 20, 10)).isZero();
            assertThat(write(50_000, 5)).isOne();
            assertThat(write(50_000, 60)).isZero();
        }
    }

    @Test
    void aTrickleGetsOneInTenMinutesAndAnIdleStoreNone() {
        assertThat(write(0, 3600)).isZero();
        assertThat(write(500_000, 3600)).isEqualTo(6);
    }
}
