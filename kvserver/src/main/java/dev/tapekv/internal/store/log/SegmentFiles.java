package dev.tapekv.internal.store.log;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the files of a log: those that its manifest lists, and then those that follow by their headers. */
public final class SegmentFiles {
    private final Disk disk;
    private final Manifest manifest;
    private final Set<String> names;
    private final List<Segment> segments = new ArrayList<>();

    private SegmentFiles(Disk disk, Manifest manifest) throws IOException {
        this.disk = disk;
        this.manifest = manifest;
        this.names = new HashSet<>(disk.list());
    }

    /**
     * Maps them, in the order of replay; the caller must release them. Those past the forced position belong to the log only
     * if a seal leads to them. There are none in a store that has never been written to.
     */
    public static List<Segment> open(Disk disk, Manifest manifest) throws IOException {
        SegmentFiles files = new SegmentFiles(disk, manifest);
        try {
            files.mapListed();
            if (!files.segments.isEmpty()) {
                files.mapFollowing();
            }
            return files.segments;
        } catch (IOException | RuntimeException | Error e) {
            files.segments.forEach(Segment::release);
            throw e;
        }
    }

    private void mapListed() throws IOException {
        for (Row row : manifest.table().rows()) {
            SegmentHeader header = readHeader(row.start());
            if (header != null) {
                map(header, row);
            } else if (row.place() < manifest.forced() || !segments.isEmpty()) {
                throw refusal(row.start());
            }
        }
    }

    /** Maps one segment that the manifest lists. */
    public static Segment openListed(Disk disk, Manifest manifest, Row row) throws IOException {
        SegmentFiles files = new SegmentFiles(disk, manifest);
        SegmentHeader header = files.readHeader(row.start());
        if (header == null) {
            throw files.refusal(row.start());
        }
        files.map(header, row);
        return files.last();
    }

    /** Maps the written segment to which the seal of another leads; null if there is no such file. */
    public static @Nullable Segment openFollowing(Disk disk, Manifest manifest, Segment sealed) throws IOException {
        SegmentFiles files = new SegmentFiles(disk, manifest);
        SegmentHeader next = files.headersAfter(sealed).get(sealed.nextStart());
        if (next == null) {
            return null;
        }
        files.map(next, Row.written(next.start()));
        return files.last();
    }

    /** By what they follow. Of two files that follow the same one, the earlier is from an attempt that failed. */
    private Map<Long, SegmentHeader> headersAfter(Segment written) throws IOException {
        Map<Long, SegmentHeader> byFollows = new HashMap<>();
        for (String name : names) {
            long start = Segment.isSegmentName(name) ? Segment.startOf(name) : 0;
            SegmentHeader header = start > written.start() && !Segment.isSurvivorAt(start) ? readHeader(start) : null;
            if (header != null) {
                byFollows.merge(header.follows(), header, (a, b) -> a.start() > b.start() ? a : b);
            }
        }
        return byFollows;
    }

    private void mapFollowing() throws IOException {
        Map<Long, SegmentHeader> byFollows = headersAfter(last());
        for (SegmentHeader next; (next = byFollows.get(last().nextStart())) != null && isAddressFree(next); ) {
            map(next, Row.written(next.start()));
        }
        if (last().nextStart() < manifest.forced()) {
            throw refusal(last().nextStart());
        }
    }

    private boolean isAddressFree(SegmentHeader header) {
        return segments.stream().noneMatch(segment -> segment.sharesAddresses(header.start(), header.capacity()));
    }

    private Segment last() {
        return segments.get(segments.size() - 1);
    }

    private RuntimeException refusal(long start) {
        String name = Segment.name(start);
        return DamageErrors.refusal(disk.describe(name), 0, names.contains(name) ? "bad header" : "it is missing");
    }

    /** Null unless there is a file with the whole header of this store's segment at {@code start}. */
    private @Nullable SegmentHeader readHeader(long start) throws IOException {
        if (!names.contains(Segment.name(start)) || !Segment.canStartAt(start)) {
            return null;
        }
        try (DiskFile file = disk.open(Segment.name(start))) {
            if (file.size() < SegmentHeader.BYTES) {
                return null;
            }
            ByteBuffer bytes = Bytes.buffer(SegmentHeader.BYTES);
            file.read(0, bytes);
            SegmentHeader header = SegmentHeader.decode(bytes);
            boolean ours = header.storeId() == manifest.storeId() && header.start() == start;
            return ours && SegmentHeader.isWhole(bytes) ? header : null;
        }
    }

    private void map(SegmentHeader header, Row row) throws IOException {
        try (DiskFile file = disk.open(Segment.name(row.start()))) {
            segments.add(Segment.forReading(file, row, header.capacity()));
        }
    }
}
