package dev.tapekv.internal.cluster.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cluster.SimulatedFolders;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.disk.FolderTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MemberFileTest {
    private static final MemberAddress SELF = MemberAddress.parse("a=localhost:1:2:3");
    private static final String CLUSTER = new UUID(1, 2).toString();

    @Test
    void aPowerCutAtAnyCallKeepsEveryChangeThatHasReturned() throws IOException {
        boolean finished = false;
        for (int calls = 0; !finished; calls++) {
            for (int seed = 0; seed < 20; seed++) {
                SimulatedFolders disk = new SimulatedFolders();
                MemberFile file = new MemberFile(disk, SELF);
                List<String> saved = new ArrayList<>();

                finished = disk.runFor(calls, () -> {
                    file.save();
                    saved.add(file.folderId());
                    file.settle(CLUSTER, List.of());
                    createLogWithoutForcingItsName(file.logFolder());
                    file.noteLogExists();
                    file.advanceSnapshot(new RaftPosition(1, 10));
                    file.advanceSnapshot(new RaftPosition(2, 20));
                });
                disk.cutPower(new Random(calls * 100L + seed));

                MemberFile reopened = new MemberFile(disk, SELF);
                String what = "seed " + seed + ", after " + calls + " calls";
                assertThat(saved).as(what).isSubsetOf(reopened.folderId());
                assertThat(reopened.clusterId()).as(what).isIn(file.clusterId(), CLUSTER);
                assertThat(reopened.snapshot().index())
                        .as(what)
                        .isGreaterThanOrEqualTo(file.snapshot().index());
            }
        }
    }

    private static void createLogWithoutForcingItsName(FolderTree folder) throws IOException {
        folder.createFolder();
        folder.create("raft-meta").close();
    }
}
