package dev.tapekv.internal.store.backup;

import static java.util.Comparator.comparingLong;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The store's files as they were at one moment, readable while writes go on. Written to an empty folder, they are a
 * store. The manifest comes last, and a folder without one does not open; so give it its name only once all else is
 * forced. A snapshot holds its segments' disk space until closed. Any thread may use it.
 */
public final class Snapshot implements AutoCloseable {
    /** The format of its files. */
    public static final int FORMAT = Manifest.FORMAT;

    /** One file. */
    public record Part(String name, long bytes) {}

    private final List<Segment> segments;
    private final List<Part> parts = new ArrayList<>();
    private final ByteBuffer manifest;
    private final int tailIndex;
    private final int tailEnd;
    private boolean closed;

    /** Under the store's lock. */
    public Snapshot(Log log, Manifest manifest) {
        this.segments =
                log.listed().stream().sorted(comparingLong(Segment::start)).toList();
        this.manifest = ByteBuffer.wrap(ManifestFile.contents(manifest));
        tailIndex = segments.indexOf(log.tail());
        tailEnd = log.tail().end();
        for (Segment segment : segments) {
            segment.pin();
            parts.add(new Part(segment.name(), segment.trimmedBytes()));
        }
        parts.add(new Part(ManifestFile.NAME, this.manifest.capacity()));
    }

    public List<Part> parts() {
        return List.copyOf(parts);
    }

    /** Copies up to {@code maxBytes} of a part, and returns how many: 0 at its end. */
    public synchronized int read(int partIndex, long offset, byte[] target, int targetOffset, int maxBytes) {
        if (closed) {
            throw new IllegalStateException("the snapshot is closed");
        }
        long bytes = parts.get(partIndex).bytes();
        int count = (int) Math.min(maxBytes, bytes - Objects.checkIndex(offset, bytes + 1));
        ByteBuffer source =
                partIndex < segments.size() ? segments.get(partIndex).bytes() : manifest;
        source.get((int) offset, target, targetOffset, count);
        if (partIndex == tailIndex && offset + count > tailEnd) {
            // Later records lie there by now. The copy ends in zeros, as a closed store does.
            Arrays.fill(target, targetOffset + (int) Math.max(0, tailEnd - offset), targetOffset + count, (byte) 0);
        }
        return count;
    }

    /** Makes a store of these files in {@code target}, which must be vacant and not in the store's own folder. */
    public void copyTo(Path target, Path storeFolder) throws IOException {
        if (new LocalDisk(target).isWithin(storeFolder)) {
            throw new TapeKvException("a backup must be outside " + storeFolder);
        }
        byte[] piece = new byte[Segment.MAX_STEP_BYTES];
        try (StoreCopy copy = StoreCopy.into(target)) {
            for (int part = 0; part < parts.size(); part++) {
                for (long offset = 0; offset < parts.get(part).bytes(); offset += piece.length) {
                    copy.append(parts.get(part).name(), piece, read(part, offset, piece, 0, piece.length));
                }
            }
            copy.finish();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            segments.forEach(Segment::release);
        }
    }
}
