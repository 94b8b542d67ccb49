package dev.tapekv.internal.store;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.index.Format1Index;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.LogNotExtendedException;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * One store's life on a {@link SimulatedDisk}: many starts, each ended by a power cut or a kill at a random disk call.
 * Every start must find one of the states that the promise allows: after a kill, the one after the last write; after a
 * power cut, that after some write no earlier than the last one that was forced. With every third seed the clock
 * also jumps a year ahead and back, and every fourth begins with a store that the release left in format 1.
 */
final class PowerCutSimulation {
    static final int CUTS = 25;

    private static final int SEGMENT_BYTES = 2048;
    private static final long YEAR_MILLIS = 365 * 86_400_000L;

    private static final Map<String, byte[]> FORMAT_1 =
            MemoryFiles.of(new LocalDisk(Path.of("src/test/resources/stores/format-1")));

    /** What the store was doing at each power cut, and how often it met trouble. */
    final Map<String, Integer> tally = new TreeMap<>();

    private final Random random;
    private final SimulatedDisk disk;
    private final StoreOptions options;
    private final RandomWrites writes;
    /** The state after each write since the last that is known to be durable, that one first. */
    private final List<Map<String, Stored>> history = new ArrayList<>(List.of(Map.of()));
    /** The index of the earliest state that a restart without a power cut may find. */
    private int acknowledged;

    private long wallMillis = 1_000_000;
    /** The latest time that was surely saved, unless the clock has jumped since. */
    private long forcedMillis;

    private final boolean clockJumps;
    private boolean clockAhead;
    private long lastWriteMillis;
    private long seenMillis;
    private long peakMillis;
    /** Writes that had expired when the clock jumped back. Unless that time was saved, a crash may leave them or not. */
    private final Set<Stored> mayBeGone = new HashSet<>();

    private String activity = "";
    private boolean upgrading;

    PowerCutSimulation(long seed, SimulatedDisk.Force ignoredForce) throws IOException {
        random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        disk = new SimulatedDisk(random);
        clockJumps = seed % 3 == 0;
        if (random.nextInt(4) == 0) {
            disk.capacityBytes = 24_000L + random.nextInt(16_000);
        }
        options = Stores.manual(SEGMENT_BYTES).clock(() -> wallMillis).hashSeed(seed);
        options.nanoClock(() -> wallMillis * 1000); // So slow that writes pour in, and spare segments come into play.
        writes = new RandomWrites(random, 10 + random.nextInt(60), 2 * SEGMENT_BYTES).withParts();
        options.historyBytes(random.nextBoolean() ? 0 : SEGMENT_BYTES);
        if (seed % 4 == 0) {
            startInFormat1();
        }
        disk.ignoredForce = ignoredForce;
    }

    /** As a clean close left it, or a kill, before or after the last writes had reached the manifest. */
    private void startInFormat1() throws IOException {
        Map<String, byte[]> files = new TreeMap<>(FORMAT_1);
        Manifest closed = ManifestFile.read(MemoryFiles.diskWith(files));
        wallMillis = closed.timeMillis();
        history.set(0, RandomWrites.stateOf(Store.open(MemoryFiles.diskWith(files), options)));
        MemoryFiles.write(files, disk);
        if (random.nextBoolean()) {
            disk.delete(Format1Index.NAME);
        }
        if (random.nextInt(3) == 0) {
            long forced = closed.table().last().start() + Segment.HEADER_BYTES;
            ManifestFile.write(
                    disk,
                    new Manifest(
                            1,
                            closed.sequence() + 1,
                            closed.storeId(),
                            closed.hash(),
                            closed.table(),
                            forced,
                            closed.lastVersion(),
                            closed.timeMillis()));
        }
        disk.forceFolder();
        upgrading = true;
    }

    /** An older release opens a store if either slot is of its format. */
    private void checkUpgraded() {
        byte[] file = disk.contentsOf(ManifestFile.NAME);
        if (file[Manifest.FORMAT_OFFSET] == 1 || file[ManifestFile.SLOT_STRIDE + Manifest.FORMAT_OFFSET] == 1) {
            throw new AssertionError("the store takes writes, but an older release could open it");
        }
        upgrading = false;
    }

    void run() {
        for (int cuts = 0; cuts < CUTS; ) {
            options.syncAlways(random.nextBoolean());
            disk.failureRate = random.nextInt(4) == 0 ? 0.01 : 0;
            disk.stopAfter(random.nextInt(upgrading || random.nextInt(3) == 0 ? 80 : 600));
            live();
            if (random.nextInt(4) != 0) {
                disk.cutPower();
                acknowledged = 0;
                count("cut " + activity);
                cuts++;
            }
            wallMillis += random.nextInt(400) - 150; // Clocks are set back, too.
            maybeJump(5);
        }
        disk.failureRate = 0;
        disk.outOfDescriptors = false;
        disk.stopAfter(Long.MAX_VALUE);
        disk.capacityBytes = Long.MAX_VALUE / 2;
        check(Store.open(disk, options));
    }

    private void maybeJump(int odds) {
        peakMillis = Math.max(peakMillis, wallMillis + 150);
        if (!clockJumps || random.nextInt(odds) != 0) {
            return;
        }
        if (clockAhead) {
            excuseExpiredAt(peakMillis);
        }
        clockAhead = !clockAhead;
        wallMillis += clockAhead ? YEAR_MILLIS : -YEAR_MILLIS;
    }

    private void excuseExpiredAt(long millis) {
        history.forEach(state -> state.values().stream()
                .filter(stored -> stored.isExpiredAt(millis))
                .forEach(mayBeGone::add));
    }

    /** Setting the time back is a force, and settles that what had expired is gone. */
    private void see(long nowMillis) {
        if (nowMillis < seenMillis) {
            count("times set back while running");
            forcedMillis = seenMillis;
            forced();
            forcedMillis = 0;
            lastWriteMillis = 0;
        }
        seenMillis = nowMillis;
    }

    private static long timeOf(Store store) {
        try (ReadAccess access = store.read()) {
            return access.now();
        }
    }

    private void live() {
        try {
            activity = upgrading ? "in the upgrade" : "in recovery";
            disk.outOfDescriptors = false;
            Store store = Store.open(disk, options);
            checkUpgraded();
            if (store.stats().treeBytes() > 0) {
                count("starts with a checkpoint's tree");
            }
            check(store);
            for (int i = random.nextInt(200); i > 0; i--) {
                act(store);
            }
            if (random.nextInt(4) != 0) {
                activity = "in close and its checkpoint";
                store.close();
                forced();
            }
            activity = "at rest";
        } catch (SimulatedDisk.Stopped expected) {
            // As planned.
        } catch (DamagedDataException e) {
            throw new AssertionError("a crash left the store damaged", e);
        } catch (TapeKvException e) {
            if (!isCausedByTheDisk(e)
                    || (disk.failureRate == 0 && e.getMessage().contains("Too many open files"))) {
                throw e;
            }
            count("failed calls that ended a run");
        }
    }

    private static boolean isCausedByTheDisk(Throwable failure) {
        return failure != null && (failure instanceof IOException || isCausedByTheDisk(failure.getCause()));
    }

    private void act(Store store) {
        wallMillis += random.nextInt(10);
        maybeJump(40);
        see(timeOf(store));
        disk.outOfDescriptors = random.nextInt(100) < (disk.outOfDescriptors ? 90 : 1);
        int choice = random.nextInt(100);
        if (choice % 10 == 0 && store.stats().compacting()) {
            count("writes and forces in the middle of a pass");
        }
        if (choice < 3) {
            activity = "in compaction";
            store.runMaintenance();
            see(timeOf(store));
        } else if (choice < 7) {
            activity = "in the periodic force";
            store.force();
            if (!disk.outOfDescriptors) {
                forcedMillis = Math.max(forcedMillis, lastWriteMillis);
            }
            forced();
        } else if (choice < 9) {
            checkpoint(store);
        } else if (choice < 30) {
            activity = "in compaction";
            store.stepCleaner();
        } else {
            write(store);
        }
    }

    /** Writes and cleaning go on between its steps. It does not count as a force, since it may be given up. */
    private void checkpoint(Store store) {
        activity = "in a checkpoint";
        boolean taken = store.checkpoint(() -> {
            write(store);
            store.stepCleaner();
            activity = "in a checkpoint";
        });
        count(taken ? "checkpoints" : "checkpoints given up");
    }

    private void write(Store store) {
        activity = "in setting the time back";
        try (WriteAccess access = store.write()) {
            activity = "in a write";
            see(access.now());
            Map<String, Stored> model = new HashMap<>(history.get(history.size() - 1));
            long newest =
                    model.values().stream().mapToLong(Stored::version).max().orElse(0);
            long lastVersion = access.lastVersion();
            if (lastVersion < newest) {
                throw new AssertionError("version " + newest + " could be given out again");
            }
            writes.write(access, model);
            history.add(model);
            lastWriteMillis = access.lastVersion() > lastVersion ? access.now() : lastWriteMillis;
            activity = "in compaction";
        } catch (DiskFullException | LogNotExtendedException refused) {
            // Closing the access helps the cleaner, so the machine may have stopped as well.
            for (Throwable other : refused.getSuppressed()) {
                if (other instanceof SimulatedDisk.Stopped stopped) {
                    throw stopped;
                }
                if (!isCausedByTheDisk(other)) {
                    throw new AssertionError("closing a refused write failed", other);
                }
            }
            count(refused instanceof DiskFullException ? "refused writes" : "writes refused by a failed call");
            return;
        }
        acknowledged = history.size() - 1;
        if (options.syncAlways()) {
            activity = "in a commit's force";
            store.awaitDurable(store.ticket());
            forced();
        }
    }

    private void forced() {
        history.subList(0, history.size() - 1).clear();
        acknowledged = 0;
        if (clockJumps) {
            history.set(0, RandomWrites.aliveAt(forcedMillis, history.get(0)));
        } else {
            forcedMillis = history.get(0).values().stream()
                    .mapToLong(stored -> stored.version() >>> 20)
                    .reduce(forcedMillis, Math::max);
        }
    }

    /** What a start finds is durable from then on. */
    private void check(Store store) {
        long now = timeOf(store);
        if (now < forcedMillis && !clockJumps) {
            throw new AssertionError("time went back from " + forcedMillis + " to " + now);
        }
        if (store.stats().clockCorrections() > 0) {
            count("times set back at a start");
        }
        if (clockJumps) { // While versions merely count, the delete of an expired key can outlast the time that it was
            // due at.
            excuseExpiredAt(seenMillis);
        }
        forcedMillis = Math.min(forcedMillis, now);
        lastWriteMillis = 0;
        seenMillis = now;
        Map<String, Stored> found = RandomWrites.stateOf(store);
        int match = history.size() - 1;
        while (match >= acknowledged && !matches(found, RandomWrites.aliveAt(now, history.get(match)))) {
            match--;
        }
        if (match < acknowledged) {
            throw new AssertionError("recovered a state that the promise does not allow: " + found);
        }
        if (match < history.size() - 1) {
            count("starts that lost unforced writes");
        }
        history.subList(match + 1, history.size()).clear();
        store.force(); // Saves the time, and so settles which keys have expired.
        history.set(match, found);
        forced();
    }

    private boolean matches(Map<String, Stored> found, Map<String, Stored> alive) {
        alive.entrySet().removeIf(entry -> mayBeGone.contains(entry.getValue()) && !found.containsKey(entry.getKey()));
        return found.equals(alive);
    }

    private void count(String event) {
        tally.merge(event, 1, Integer::sum);
    }
}
