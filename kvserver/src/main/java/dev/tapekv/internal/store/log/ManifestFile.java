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

/**
 * The manifest's two slots, written in turn, so that a torn write leaves the other whole. One has the file's even blocks and
 * the other the odd ones, so both can grow in place, and a full disk does not stop them from being written.
 */
public final class ManifestFile {
    public static final String NAME = "manifest";
    public static final String REPLICA_FOLDER = "raft";
    public static final int SLOT_STRIDE = 4096;
    /** The least that a file has. */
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

    /** About the size of the file of a log with so many segments. */
    public static long bytesFor(int segments) {
        return fileBytes(
                Manifest.FIXED_BYTES + SegmentTable.HEADER_BYTES + segments * SegmentTable.ROW_BYTES + SLOT_STRIDE);
    }

    private static int fileBytes(int slotBytes) {
        return 2 * (int) Bytes.roundUp(slotBytes, SLOT_STRIDE);
    }

    /** Where in the file a byte of a slot lies. */
    private static int offsetOf(long slot, int offsetInSlot) {
        return 2 * (offsetInSlot & -SLOT_STRIDE) + (int) (slot & 1) * SLOT_STRIDE + offsetInSlot % SLOT_STRIDE;
    }

    /**
     * A whole file, with the manifest in both slots and a block to spare for each. That also makes a member which knows
     * only format 1 refuse a snapshot before it has given up its own files.
     */
    public static byte[] contents(Manifest manifest) {
        ByteBuffer slot = manifest.encode();
        byte[] file = new byte[fileBytes(slot.limit() + SLOT_STRIDE)];
        for (int at = 0; at < slot.limit(); at += SLOT_STRIDE) {
            int count = Math.min(SLOT_STRIDE, slot.limit() - at);
            slot.get(at, file, offsetOf(0, at), count).get(at, file, offsetOf(1, at), count);
        }
        return file;
    }

    /** Lengthens the file if the manifest needs that, and early if it can. A failure leaves both slots as they were. */
    static void makeRoom(Disk disk, Manifest manifest) throws IOException {
        int slotBytes = manifest.bytes();
        if (slotBytes <= SLOT_STRIDE / 2) {
            return;
        }
        try (DiskFile file = disk.open(NAME)) {
            try {
                file.writeZeros(file.size(), fileBytes(slotBytes + SLOT_STRIDE / 2), SLOT_STRIDE);
            } catch (IOException e) {
                if (file.size() < fileBytes(slotBytes)) {
                    throw e;
                }
            }
        }
    }

    /** Each is durable before the next is begun. */
    public static void write(Disk disk, Manifest... manifests) throws IOException {
        try (DiskFile file = disk.open(NAME)) {
            for (Manifest manifest : manifests) {
                writeSlot(file, manifest.sequence(), manifest.encode());
            }
        }
    }

    private static void writeSlot(DiskFile file, long slot, ByteBuffer bytes) throws IOException {
        for (int at = 0; at < bytes.limit(); at += SLOT_STRIDE) {
            file.write(offsetOf(slot, at), bytes.slice(at, Math.min(SLOT_STRIDE, bytes.limit() - at)));
        }
        file.force();
    }

    /** With zeros for what lies past the file's end. */
    private static ByteBuffer readSlot(DiskFile file, long slot) throws IOException {
        long size = file.size();
        int claimed = Manifest.bytesOf(readSlot(file, size, slot, Manifest.FIXED_BYTES));
        return readSlot(file, size, slot, claimed <= size ? claimed : Manifest.FIXED_BYTES);
    }

    private static ByteBuffer readSlot(DiskFile file, long size, long slot, int count) throws IOException {
        ByteBuffer bytes = Bytes.buffer(count);
        for (int at = 0; at < count && offsetOf(slot, at) < size; at += SLOT_STRIDE) {
            long present = Math.min(Math.min(SLOT_STRIDE, count - at), size - offsetOf(slot, at));
            file.read(offsetOf(slot, at), bytes.slice(at, (int) present));
        }
        return bytes;
    }

    /** Whether slot 0 or 1 of a manifest's file is whole. */
    public static boolean isWhole(DiskFile file, int slot) throws IOException {
        return Manifest.decode(readSlot(file, slot)) != null;
    }

    public static Manifest read(Disk disk) throws IOException {
        Manifest newest = null;
        boolean ours = false;
        int format = Manifest.FORMAT;
        try (DiskFile file = disk.open(NAME)) {
            for (int number = 0; number < 2; number++) {
                ByteBuffer slot = readSlot(file, number);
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
