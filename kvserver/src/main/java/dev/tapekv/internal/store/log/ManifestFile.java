package dev.tapekv.internal.store.log;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.format.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** The manifest's two slots, a disk block apart and written in turn, so that a torn write leaves the other whole. */
public final class ManifestFile {
    public static final String NAME = "manifest";
    public static final String REPLICA_FOLDER = "raft";
    public static final int SLOT_STRIDE = 4096;
    public static final int BYTES = 2 * SLOT_STRIDE;

    private static final String UNFINISHED = "manifest.new";
    /** What may be in a folder that is yet to become a store. */
    private static final Set<String> HARMLESS =
            Set.of(LocalDisk.LOCK_FILE, UNFINISHED, REPLICA_FOLDER, "lost+found", ".DS_Store", ".gitkeep");

    private ManifestFile() {}

    /** Whether the folder holds a store. Changes nothing, and throws if it holds anything else, or a newer format. */
    public static boolean exists(Disk disk) throws IOException {
        List<String> names = disk.list();
        if (names.contains(NAME)) {
            read(disk);
            return true;
        }
        if (names.stream().anyMatch(Segment::isSegmentName)) {
            throw new DamagedDataException(disk.describe("") + " has log segments but no manifest: it is an unfinished"
                    + " copy, or damaged; 'tapekv repair' saves what it holds");
        }
        for (String name : names) {
            if (!HARMLESS.contains(name)) {
                throw notAStore(disk, name);
            }
        }
        return false;
    }

    public static void create(Disk disk, Manifest manifest) throws IOException {
        try (DiskFile file = disk.create(UNFINISHED)) {
            file.write(0, ByteBuffer.wrap(contents(manifest)));
            file.force();
        }
        disk.rename(UNFINISHED, NAME);
        disk.forceFolder();
    }

    /** A whole file, with the manifest in both slots. */
    public static byte[] contents(Manifest manifest) {
        byte[] file = new byte[BYTES];
        manifest.encode().get(file, 0, Manifest.BYTES);
        manifest.encode().get(file, SLOT_STRIDE, Manifest.BYTES);
        return file;
    }

    /** Each is durable before the next is begun. */
    public static void write(Disk disk, Manifest... manifests) throws IOException {
        try (DiskFile file = disk.open(NAME)) {
            for (Manifest manifest : manifests) {
                file.write((manifest.sequence() & 1) * SLOT_STRIDE, manifest.encode());
                file.force();
            }
        }
    }

    public static Manifest read(Disk disk) throws IOException {
        Manifest newest = null;
        boolean ours = false;
        int format = Manifest.FORMAT;
        try (DiskFile file = disk.open(NAME)) {
            long size = Math.min(file.size(), BYTES);
            for (int offset = 0; offset + Manifest.BYTES <= size; offset += SLOT_STRIDE) {
                ByteBuffer slot = Bytes.buffer(Manifest.BYTES);
                file.read(offset, slot);
                if (slot.getLong(0) == Manifest.MAGIC) {
                    ours = true;
                    format = Math.max(format, slot.getInt(Manifest.FORMAT_OFFSET));
                }
                Manifest candidate = Manifest.decode(slot);
                if (candidate != null && (newest == null || candidate.sequence() > newest.sequence())) {
                    newest = candidate;
                }
            }
        }
        if (newest != null) {
            return newest;
        }
        if (format > Manifest.FORMAT) {
            throw new TapeKvException(disk.describe("") + " has format version " + format + ", newer than the "
                    + Manifest.FORMAT + " that this TapeKV reads; upgrade TapeKV");
        }
        if (ours || disk.list().stream().anyMatch(Segment::isSegmentName)) {
            throw DamageErrors.refusal(disk.describe(NAME), 0, "neither slot is whole");
        }
        throw notAStore(disk, NAME);
    }

    private static TapeKvException notAStore(Disk disk, String foreignName) {
        return new TapeKvException(disk.describe("") + " is not a TapeKV store, and not empty (it holds '"
                + foreignName.replaceAll("\\p{Cntrl}", "?") + "'); choose an empty or new folder");
    }
}
