package dev.tapekv.internal.store.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.Zeros;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A folder that is being filled with a store's files, one after another. From the start it holds a marker file, and does
 * not open as a store. The manifest is written into the marker, so that one rename, after all is forced, makes it whole.
 */
public final class StoreCopy implements AutoCloseable {
    public static final String MARKER = "unfinished-copy";

    private static final String MARKER_TEXT = "A backup or repair into this folder did not finish. Run it again.\n";

    private final Disk disk;
    private @Nullable DiskFile file;
    private String fileName = "";
    private long fileBytes;
    private boolean finished;

    private StoreCopy(Disk disk) {
        this.disk = disk;
    }

    /** Starts a copy. The folder must be missing, empty, or what an interrupted copy left. */
    public static StoreCopy into(Path folder) throws IOException {
        checkVacant(folder);
        return into(new LocalDisk(folder));
    }

    public static StoreCopy into(Disk disk) throws IOException {
        disk.lock();
        try {
            checkVacant(disk);
            StoreCopy copy = new StoreCopy(disk);
            copy.mark();
            copy.deleteSegments();
            return copy;
        } catch (IOException | RuntimeException e) {
            disk.close();
            throw e;
        }
    }

    /** Throws what {@link #into} would, and changes nothing. */
    public static void checkVacant(Path folder) throws IOException {
        try {
            checkVacant(new LocalDisk(folder));
        } catch (NotDirectoryException e) {
            throw new TapeKvException(DiskErrors.explain(e), e);
        }
    }

    private static void checkVacant(Disk disk) throws IOException {
        List<String> names = disk.list();
        boolean interrupted = names.contains(MARKER) && !names.contains(ManifestFile.NAME);
        if (!interrupted && !List.of(LocalDisk.LOCK_FILE, "lost+found").containsAll(names)) {
            throw new TapeKvException(disk.describe("") + " is not empty; choose an empty or new folder");
        }
    }

    private void mark() throws IOException {
        if (!disk.list().contains(MARKER)) {
            try (DiskFile marker = disk.create(MARKER)) {
                marker.write(0, ByteBuffer.wrap(MARKER_TEXT.getBytes(UTF_8)));
            }
            disk.forceFolder();
        }
    }

    /** Adds to the file of this name. Segments come in order, and the manifest last. */
    public void append(String name, byte[] bytes, int count) throws IOException {
        DiskFile target = file != null && name.equals(fileName) ? file : startFile(name);
        try {
            target.write(fileBytes, ByteBuffer.wrap(bytes, 0, count));
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        fileBytes += count;
    }

    /** Starts a file of zeros, to be filled in place. It stays the copy's, which forces and closes it before the next. */
    public DiskFile startZeroed(String name, int bytes) throws IOException {
        DiskFile target = startFile(name);
        try {
            target.writeZeros(0, bytes, Zeros.MAX_BYTES);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        return target;
    }

    private DiskFile startFile(String name) throws IOException {
        boolean isManifest = name.equals(ManifestFile.NAME);
        // The name may come from another machine. Any segment's sorts before the manifest's.
        if (!(isManifest || Segment.isSegmentName(name)) || name.compareTo(fileName) <= 0) {
            throw new TapeKvException("the copy has a file that is out of place in a store");
        }
        endFile();
        file = isManifest ? disk.open(MARKER) : disk.create(name);
        fileName = name;
        fileBytes = 0;
        return file;
    }

    private IOException cannotWrite(IOException e) {
        return new IOException("cannot write " + disk.describe(fileName) + ": " + e.getMessage(), e);
    }

    public void finish() throws IOException {
        if (!fileName.equals(ManifestFile.NAME) || file == null || !hasWholeManifest(file)) {
            throw new TapeKvException("the copy ends without a whole manifest");
        }
        endFile();
        disk.forceFolder();
        disk.rename(MARKER, ManifestFile.NAME);
        finished = true;
        disk.forceFolder();
    }

    private boolean hasWholeManifest(DiskFile written) throws IOException {
        return fileBytes >= ManifestFile.BYTES
                && fileBytes % ManifestFile.BYTES == 0
                && ManifestFile.isWhole(written, 0)
                && ManifestFile.isWhole(written, 1);
    }

    private void endFile() throws IOException {
        try (DiskFile written = file) {
            file = null;
            if (written != null) {
                written.force();
            }
        }
    }

    private void deleteSegments() throws IOException {
        for (String name : disk.list()) {
            if (Segment.isSegmentName(name)) {
                disk.delete(name);
            }
        }
    }

    /** Of an unfinished copy only the marker stays. */
    @Override
    public void close() throws IOException {
        try (disk) {
            if (file != null) {
                file.close();
            }
            if (!finished) {
                deleteSegments();
            }
        }
    }
}
