package dev.tapekv.internal.store.checkpoint;

import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.checkpoint.Section.Kind;
import dev.tapekv.internal.store.format.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.CRC32C;

/** Writes a checkpoint's file from front to back. */
final class SectionWriter {
    private static final int BLOCK_ALIGNMENT = 4096;
    /** A force of the log may have to wait for one of these. */
    private static final int FORCED_BYTES = 32 << 20;

    private final DiskFile file;
    private final boolean forcing;
    private final List<Section> sections = new ArrayList<>();
    private final CRC32C crc = new CRC32C();
    private long end;
    private long forcedEnd;

    SectionWriter(DiskFile file, boolean forcing) {
        this.file = file;
        this.forcing = forcing;
    }

    long bytes() {
        return end;
    }

    void write(Kind kind, int space, ByteBuffer contents) throws IOException {
        begin(kind, space);
        append(contents);
    }

    void begin(Kind kind, int space) {
        end = kind.isBlock() ? Bytes.roundUp(end, BLOCK_ALIGNMENT) : end;
        crc.reset();
        sections.add(new Section(kind, space, 0, end, 0));
    }

    /** To the section that was begun last. Returns its length. */
    int append(ByteBuffer piece) throws IOException {
        crc.update(piece.duplicate());
        put(piece);
        Section open = sections.remove(sections.size() - 1);
        int bytes = (int) (end - open.offset());
        sections.add(new Section(open.kind(), open.space(), bytes, open.offset(), (int) crc.getValue()));
        return bytes;
    }

    private void put(ByteBuffer piece) throws IOException {
        int bytes = piece.remaining();
        if (bytes > 0) {
            file.write(end, piece);
        }
        end += bytes;
        if (forcing && end - forcedEnd >= FORCED_BYTES) {
            file.force();
            forcedEnd = end;
        }
    }

    /** Leaves sections out of the directory. */
    void forget(Predicate<Section> unwanted) {
        sections.removeIf(unwanted);
    }

    void finish() throws IOException {
        ByteBuffer directory = Bytes.buffer(sections.size() * Section.ENTRY_BYTES + Section.FOOTER_BYTES);
        sections.forEach(section -> section.encode(directory));
        directory.putInt(sections.size()).putLong(Section.MAGIC).putInt(Section.FORMAT);
        put(directory.putInt(Bytes.crc(directory, directory.position())).flip());
        if (forcing) {
            file.force();
        }
    }
}
