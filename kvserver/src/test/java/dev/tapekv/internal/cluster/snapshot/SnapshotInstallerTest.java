package dev.tapekv.internal.cluster.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cluster.SimulatedFolders;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotInstallerTest {
    private static final int SEEDS = 20;

    @TempDir
    Path real;

    @Test
    void powerCutsAtAnyCallLeaveTheOldStoreOrTheNew() throws IOException {
        Map<String, ByteBuffer> old = filesOfStore(30);
        Map<String, ByteBuffer> copied = filesOfStore(20);
        assertThat(copied).hasSizeGreaterThan(2).hasSizeLessThan(old.size());

        boolean finished = false;
        for (int calls = 0; !finished; calls++) {
            for (int seed = 0; seed < SEEDS; seed++) {
                Random random = new Random((long) calls * SEEDS + seed);
                SimulatedFolders disk = new SimulatedFolders();
                fill(StoreCopy.into(disk), old);
                SnapshotInstaller installer = new SnapshotInstaller(disk);

                finished = disk.runFor(calls, () -> {
                    fill(installer.begin(), copied);
                    installer.commit();
                    installer.swap();
                });
                do {
                    disk.cutPower(random);
                } while (!disk.runFor(random.nextInt(30), installer::recover));

                Map<String, ByteBuffer> left = filesIn(disk);
                assertThat(left.equals(copied) || (!finished && left.equals(old)))
                        .as("seed %d, after %d calls, with %s", seed, calls, left.keySet())
                        .isTrue();
                assertThat(disk.folder(Store.REPLICA_FOLDER).list()).isEmpty();
                if (finished && seed == 0) {
                    try (Store store =
                            Store.open(disk.copyTo(real.resolve("installed")), new StoreOptions().replica())) {
                        assertThat(store.stats().keys()).isEqualTo(20);
                    }
                }
            }
        }
    }

    private Map<String, ByteBuffer> filesOfStore(int keys) {
        Map<String, ByteBuffer> files = new TreeMap<>();
        try (Store store = Store.open(real.resolve("" + keys), new StoreOptions().segmentBytes(4096))) {
            for (int i = 0; i < keys; i++) {
                store.put(Slice.of("key " + i), Slice.of("x".repeat(500)));
            }
            try (Snapshot snapshot = store.snapshot()) {
                for (Snapshot.Part part : snapshot.parts()) {
                    byte[] bytes = new byte[(int) part.bytes()];
                    snapshot.read(files.size(), 0, bytes, 0, bytes.length);
                    files.put(part.name(), ByteBuffer.wrap(bytes));
                }
            }
        }
        return files;
    }

    private static void fill(StoreCopy copy, Map<String, ByteBuffer> files) throws IOException {
        try (copy) {
            for (Map.Entry<String, ByteBuffer> file : files.entrySet()) {
                byte[] bytes = new byte[file.getValue().remaining()];
                file.getValue().get(0, bytes);
                copy.append(file.getKey(), bytes, bytes.length);
            }
            copy.finish();
        }
    }

    private static Map<String, ByteBuffer> filesIn(SimulatedFolders disk) throws IOException {
        Map<String, ByteBuffer> files = new TreeMap<>();
        for (String name : disk.list()) {
            if (!disk.isFolder(name)) {
                files.put(name, ByteBuffer.wrap(disk.readFile(name)));
            }
        }
        return files;
    }
}
