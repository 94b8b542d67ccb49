package dev.tapekv.internal.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.cluster.SimulatedFolders;
import dev.tapekv.internal.disk.DiskFile;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ratis itself writes the file, and reads what is left of it. */
class OpenLogFileTest {
    private static final String NAME = "log_inprogress_0";
    private static final int ENTRIES = 12;

    @TempDir
    Path real;

    private final List<Integer> starts = new ArrayList<>(List.of(8));
    private byte[] log;

    @BeforeEach
    void writeLog() throws IOException {
        Random random = new Random(1);
        File file = real.resolve(NAME).toFile();
        try (var out = new SegmentedRaftLogOutputStream(file, false, 1 << 20, 16 << 10, ByteBuffer.allocate(4096))) {
            for (int index = 0; index < ENTRIES; index++) {
                byte[] data = new byte[random.nextInt(index % 2 == 0 ? 50 : 2000)];
                random.nextBytes(data);
                LogEntryProto entry = LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(
                                StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFrom(data)))
                        .build();
                out.write(entry);
                starts.add(starts.get(index) + CodedOutputStream.computeMessageSizeNoTag(entry) + Integer.BYTES);
            }
            out.flush();
            log = Files.readAllBytes(file.toPath());
        }
    }

    @Test
    void afterAPowerCutRatisReadsAllThatWasForced() throws IOException {
        int cuts = 0;
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int forced = random.nextInt(ENTRIES);
            int written = starts.get(forced) + random.nextInt(starts.get(ENTRIES) - starts.get(forced));
            SimulatedFolders disk = new SimulatedFolders();
            try (DiskFile file = disk.create(NAME)) {
                file.truncate(random.nextBoolean() ? log.length : 0);
                file.write(0, ByteBuffer.wrap(log, 0, starts.get(forced)));
                file.force();
                disk.forceFolder();
                file.write(0, ByteBuffer.wrap(log, 0, written));
            }
            disk.cutPower(random);

            OpenLogFile open = OpenLogFile.read(disk, random.nextInt(forced + 1) - 1);
            if (open.isTorn()) {
                open.cutOffTornTail(disk);
                disk.cutPower(random);
                cuts++;
            }

            assertThat(entriesThatRatisReads(disk)).as("seed %d", seed).isGreaterThanOrEqualTo(forced);
        }
        assertThat(cuts).isGreaterThan(100);
    }

    @Test
    void aChangedByteInAnEarlierEntryIsDamage() throws IOException {
        for (int index = 0; index < ENTRIES - 1; index++) {
            for (int offset : List.of(starts.get(index), starts.get(index) + 1, starts.get(index + 1) - 1)) {
                SimulatedFolders disk = withChangedByte(offset);
                assertThatThrownBy(() -> OpenLogFile.read(disk, ENTRIES - 1))
                        .isInstanceOf(DamagedDataException.class)
                        .hasMessageContaining("entry " + index + " in");
            }
            SimulatedFolders disk = withChangedByte(starts.get(index) + 3);
            assertThatThrownBy(() -> OpenLogFile.read(disk, -1), "not applied")
                    .isInstanceOf(DamagedDataException.class);
        }
    }

    private SimulatedFolders withChangedByte(int offset) throws IOException {
        SimulatedFolders disk = new SimulatedFolders();
        try (DiskFile file = disk.create(NAME)) {
            file.write(0, ByteBuffer.wrap(log));
            file.write(offset, ByteBuffer.wrap(new byte[] {(byte) ~log[offset]}));
        }
        return disk;
    }

    private int entriesThatRatisReads(SimulatedFolders disk) throws IOException {
        Path file = disk.copyTo(real).resolve(NAME);
        return LogSegment.readSegmentFile(
                file.toFile(),
                LogSegmentPath.matchLogSegment(file).getStartEnd(),
                SizeInBytes.ONE_MB,
                CorruptionPolicy.EXCEPTION,
                null,
                null);
    }
}
