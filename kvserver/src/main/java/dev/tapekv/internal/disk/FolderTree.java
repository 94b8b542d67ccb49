package dev.tapekv.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A {@link Disk} with folders inside. A name may be a path with slashes; {@link #rename} moves folders too, and {@link
 * #delete} takes an empty one.
 */
public interface FolderTree extends Disk {
    /** A folder inside this one, which need not exist yet. */
    FolderTree folder(String name);

    boolean isFolder(String name);

    /** Creates this folder durably, unless it exists. */
    void createFolder() throws IOException;

    /** The size of the file system. */
    long totalBytes();

    default byte[] readFile(String name) throws IOException {
        try (DiskFile file = open(name)) {
            byte[] bytes = new byte[Math.toIntExact(file.size())];
            file.read(0, ByteBuffer.wrap(bytes));
            return bytes;
        }
    }
}
