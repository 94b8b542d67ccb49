package dev.tapekv.internal.store.checkpoint;

import dev.tapekv.internal.store.format.Spaces;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One piece of a checkpoint's file, which ends with a directory of them. Little-endian:
 *
 * <pre>
 * file:     [sections][an entry for each][count:4][magic:8][format:4][crc of all after the sections:4]
 * entry:    [kind:2][space:2][bytes:4][offset:8][crc:4]
 * </pre>
 */
record Section(Kind kind, int space, int bytes, long offset, int crc) {
    static final long MAGIC = 0x43_56_4B_45_50_41_54L; // "TAPEKVC\0"
    static final int FORMAT = 2;
    static final int ENTRY_BYTES = 20;
    static final int FOOTER_BYTES = 20;

    /** In the order of their numbers in the file. */
    enum Kind {
        CUT,
        HASH_PAGES,
        HASH_PAGE_TABLE,
        HASH_CHANGES,
        TREE_PAGES,
        TREE;

        /** Such a section is a block of memory as it was, and can be mapped. */
        boolean isBlock() {
            return this == HASH_PAGES || this == TREE_PAGES;
        }
    }

    @SuppressWarnings("EnumOrdinal")
    void encode(ByteBuffer directory) {
        directory.putShort((short) kind.ordinal()).putShort((short) space);
        directory.putInt(bytes).putLong(offset).putInt(crc);
    }

    @SuppressWarnings("EnumOrdinal")
    static Section decode(ByteBuffer directory, long directoryOffset) throws IOException {
        int kind = directory.getChar();
        int space = directory.getChar();
        int bytes = directory.getInt();
        long offset = directory.getLong();
        if (kind >= Kind.values().length
                || space > Spaces.PARTS
                || bytes < 0
                || offset < 0
                || offset > directoryOffset - bytes) {
            throw new DamagedCheckpointException(directoryOffset);
        }
        return new Section(Kind.values()[kind], space, bytes, offset, directory.getInt());
    }
}
