package dev.tapekv.internal.store.reader;

import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The manifest of the store that a view shows. A restored backup, or another member's copy, may have the same id and
 * positions, so only the file's identity tells it from this store.
 */
final class OpenManifest implements Closeable {
    private final ReadOnlyDisk disk;
    private final @Nullable Object identity;
    /** While it is open, no other file can get its identity. */
    private final DiskFile file;

    OpenManifest(ReadOnlyDisk disk) throws IOException {
        this.disk = disk;
        identity = disk.attributes(ManifestFile.NAME).fileKey();
        file = disk.open(ManifestFile.NAME);
    }

    /** The newest. If it returns, the files that were opened before the call are this store's too. */
    Manifest read() throws IOException {
        Manifest newest = ManifestFile.read(disk);
        if (!Objects.equals(identity, disk.attributes(ManifestFile.NAME).fileKey())) {
            throw new LostTrackException("the store has been replaced");
        }
        return newest;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
