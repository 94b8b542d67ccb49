package dev.tapekv.internal.store.checkpoint;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.checkpoint.Section.Kind;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.space.CheckpointFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** A checkpoint's file, open for one thread. Nothing comes out of it that has not passed its checksum. */
final class SectionReader implements Closeable {
    final DiskFile file;
    private final CRC32C crc = new CRC32C();

    SectionReader(Disk disk) throws IOException {
        file = disk.open(CheckpointFiles.NAME);
    }

    /** In the order in which they were written. */
    List<Section> directory() throws IOException {
        long footerOffset = file.size() - Section.FOOTER_BYTES;
        if (footerOffset < 0) {
            throw new DamagedCheckpointException(0);
        }
        ByteBuffer footer = read(footerOffset, Section.FOOTER_BYTES);
        long entryBytes = (long) footer.getInt() * Section.ENTRY_BYTES;
        if (footer.getLong() != Section.MAGIC
                || footer.getInt() != Section.FORMAT
                || entryBytes < 0
                || entryBytes > Math.min(footerOffset, 16 << 20)) {
            throw new DamagedCheckpointException(footerOffset);
        }
        long offset = footerOffset - entryBytes;
        ByteBuffer directory = read(offset, (int) entryBytes + Section.FOOTER_BYTES - Integer.BYTES);
        if (Bytes.crc(directory, directory.limit()) != footer.getInt()) {
            throw new DamagedCheckpointException(offset);
        }
        List<Section> sections = new ArrayList<>();
        while (directory.position() < entryBytes) {
            sections.add(Section.decode(directory, offset));
        }
        return sections;
    }

    static List<Section> select(List<Section> sections, Kind kind, int space) {
        return sections.stream()
                .filter(section -> section.kind() == kind && section.space() == space)
                .toList();
    }

    private ByteBuffer read(long offset, int bytes) throws IOException {
        ByteBuffer buffer = Bytes.buffer(bytes);
        file.read(offset, buffer);
        return buffer.flip();
    }

    ByteBuffer read(Section section) throws IOException {
        ByteBuffer contents = Bytes.buffer(section.bytes());
        check(section, contents.duplicate());
        return contents;
    }

    /**
     * Passes a section through {@code buffer}, which keeps it if it is large enough. A checksum over a mapping of the
     * file would spare the copy, but kill the JVM if the disk failed a read.
     */
    void check(Section section, ByteBuffer buffer) throws IOException {
        crc.reset();
        for (int done = 0; done < section.bytes(); done += buffer.limit()) {
            file.read(
                    section.offset() + done, buffer.clear().limit(Math.min(buffer.capacity(), section.bytes() - done)));
            crc.update(buffer.flip());
        }
        if ((int) crc.getValue() != section.crc()) {
            throw new DamagedCheckpointException(section.offset());
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
