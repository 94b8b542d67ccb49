package dev.tapekv.internal.cluster.raft;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.FolderTree;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The file that Ratis appends to, as a crash left it. Ratis fills it with zeros ahead of the entries, and yet forgives
 * a half-written one only if the end of the file cuts it short.
 *
 * <pre>[header:8]([length:varint][entry][CRC32C of both:4])... zeros</pre>
 *
 * @param wholeBytes where the whole entries end
 * @param nextIndex the index after theirs
 */
public record OpenLogFile(String name, int wholeBytes, long nextIndex, boolean isTorn) {
    private static final String OPEN_FILE_PREFIX = "log_inprogress_";
    private static final int HEADER_BYTES = 8;
    private static final int SECTOR_BYTES = 512;

    /**
     * Null if there is none. An entry counts as torn if it is the last, or if a sector of it is still zeros, since
     * a power cut may spare later sectors. No entry is applied before it is forced, so the rest is damage.
     *
     * @param appliedIndex the last entry that the store has applied
     * @throws DamagedDataException if cutting would lose entries that this member has vouched for
     */
    public static @Nullable OpenLogFile read(FolderTree folder, long appliedIndex) throws IOException {
        for (String name : folder.list()) {
            if (!name.startsWith(OPEN_FILE_PREFIX)) {
                continue;
            }
            byte[] log = folder.readFile(name);
            long index = Long.parseLong(name.substring(OPEN_FILE_PREFIX.length()));
            int start = HEADER_BYTES;
            for (; !isZeros(log, start, log.length); index++) {
                int end = endOfEntry(log, start);
                if (!isWhole(log, start, end)) {
                    boolean isLast = isZeros(log, end, log.length);
                    if (isLast ? index >= appliedIndex : index > appliedIndex && lacksASector(log, start, end)) {
                        return new OpenLogFile(name, start, index, true);
                    }
                    throw new DamagedDataException("entry " + index + " in " + folder.describe(name) + " is damaged");
                }
                start = end;
            }
            return new OpenLogFile(name, start, index, false);
        }
        return null;
    }

    public void cutOffTornTail(FolderTree folder) throws IOException {
        try (DiskFile file = folder.open(name)) {
            file.truncate(wholeBytes);
            file.force();
        }
    }

    /** Where its length says that it ends, but no more than one byte past the file. */
    private static int endOfEntry(byte[] log, int start) {
        CodedInputStream in = CodedInputStream.newInstance(log, start, log.length - start);
        long length;
        try {
            length = Integer.toUnsignedLong(in.readRawVarint32());
        } catch (IOException noLength) {
            length = 0;
        }
        return (int) Math.min(length + start + in.getTotalBytesRead() + Integer.BYTES, log.length + 1L);
    }

    private static boolean isWhole(byte[] log, int start, int end) {
        if (end > log.length) {
            return false;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(log, start, end - Integer.BYTES - start);
        return (int) checksum.getValue() == ByteBuffer.wrap(log).getInt(end - Integer.BYTES);
    }

    private static boolean lacksASector(byte[] log, int start, int end) {
        return IntStream.iterate(start - start % SECTOR_BYTES, sector -> sector < end, sector -> sector + SECTOR_BYTES)
                .anyMatch(sector -> isZeros(log, Math.max(start, sector), Math.min(sector + SECTOR_BYTES, log.length)));
    }

    private static boolean isZeros(byte[] log, int from, int to) {
        return IntStream.range(from, to).allMatch(i -> log[i] == 0);
    }
}
