package dev.tapekv.internal.store.checkpoint;

import static dev.tapekv.internal.store.checkpoint.SectionReader.select;
import static dev.tapekv.internal.store.support.MemoryBlocks.BLOCK_BYTES;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.checkpoint.Section.Kind;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.SavedIndexes;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.order.TreeSnapshot;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A checkpoint that has been read and found whole: the indexes of all spaces as they were at one cut of the log. To use
 * it, {@link #install} it, replay what that has not covered, and call {@link #afterReplay}.
 */
public final class Checkpoint implements AutoCloseable {
    private final Disk disk;
    private final Cut cut;
    /** Those that are still this object's to close. */
    private final List<HashIndex> indexes = new ArrayList<>();

    private final List<HashIndex> withSlotsRemoved = new ArrayList<>();

    private Checkpoint(Disk disk, Cut cut) {
        this.disk = disk;
        this.cut = cut;
    }

    /** Throws if there is none, or it cannot be believed. */
    public static Checkpoint read(Disk disk) throws IOException {
        Checkpoint checkpoint = null;
        try (SectionReader reader = new SectionReader(disk)) {
            List<Section> sections = reader.directory();
            checkpoint = new Checkpoint(disk, readCut(reader, sections));
            for (int space = 0; space <= Spaces.PARTS; space++) {
                checkpoint.readSpace(reader, sections, space);
            }
            return checkpoint;
        } catch (IOException | RuntimeException | Error e) {
            if (checkpoint != null) {
                checkpoint.close();
            }
            if (e instanceof RuntimeException) {
                throw new IOException("its contents make no sense", e);
            }
            throw e;
        }
    }

    /** Checks every section, and keeps none. */
    public static void verify(Disk disk) throws IOException {
        try (SectionReader reader = new SectionReader(disk)) {
            ByteBuffer buffer = Bytes.buffer(64 << 10);
            for (Section section : reader.directory()) {
                reader.check(section, buffer);
            }
        }
    }

    private static Cut readCut(SectionReader reader, List<Section> sections) throws IOException {
        return new Cut(reader.read(select(sections, Kind.CUT, 0).get(0)));
    }

    private void readSpace(SectionReader reader, List<Section> sections, int space) throws IOException {
        List<Section> changes = select(sections, Kind.HASH_CHANGES, space);
        List<Section> pageTable = select(sections, Kind.HASH_PAGE_TABLE, space);
        if (changes.isEmpty() && pageTable.isEmpty()) {
            return;
        }
        HashIndex index = pageTable.isEmpty()
                ? new HashIndex(disk, space)
                : readPages(select(sections, Kind.HASH_PAGES, space), reader.read(pageTable.get(0)));
        indexes.add(index);
        for (Section section : changes) {
            SavedIndexes.applyChanges(index, reader.read(section));
        }
        for (Section tree : select(sections, Kind.TREE, space)) {
            ByteBuffer description = reader.read(tree);
            MemoryBlocks chunks =
                    BlockLoader.load(disk, select(sections, Kind.TREE_PAGES, space), TreeSnapshot::capacityOfChunk);
            try {
                SavedIndexes.restoreTree(disk, index, chunks, description);
            } catch (RuntimeException | Error e) {
                chunks.close();
                throw e;
            }
        }
    }

    private HashIndex readPages(List<Section> pages, ByteBuffer pageTable) throws IOException {
        int capacity = pages.size() == 1 ? Math.min(BLOCK_BYTES, pages.get(0).bytes()) : BLOCK_BYTES;
        MemoryBlocks blocks = BlockLoader.load(disk, pages, block -> capacity);
        try {
            return SavedIndexes.restore(disk, pages.get(0).space(), blocks, pageTable);
        } catch (RuntimeException | Error e) {
            blocks.close();
            throw e;
        }
    }

    Cut cut() {
        return cut;
    }

    /** Whether nothing has been written or cleaned since, so that it knows exactly which records are live. */
    public boolean isCurrent(Manifest manifest, LiveRecords records) {
        return cut.isCurrent(manifest, records.log());
    }

    /**
     * Hands the indexes to {@code records}, which are empty, without the slots of records that have left the log. Returns
     * false, and changes nothing, if this is not a checkpoint of their log.
     *
     * @param manifest one that was read no earlier than this checkpoint
     */
    public boolean install(Manifest manifest, LiveRecords records) {
        if (!cut.leadsTo(manifest, records.log())) {
            return false;
        }
        while (!indexes.isEmpty()) {
            HashIndex index = indexes.remove(0);
            records.adopt(index);
            BitSet gone = cut.goneGranules(records.log(), index.space());
            long sizeBefore = index.size();
            if (!gone.isEmpty()) {
                SavedIndexes.removeSlots(index, address -> gone.get(Cut.granuleOf(address)));
            }
            if (index.size() < sizeBefore) {
                withSlotsRemoved.add(index);
            }
        }
        cut.restore(records);
        return true;
    }

    /** Most keys whose slots were removed have come back by now; the others must leave the trees. */
    public void afterReplay(LiveRecords records, long nowMillis) {
        for (HashIndex index : withSlotsRemoved) {
            if (records.index(index.space()) == index) {
                SavedIndexes.pruneTree(records, index, nowMillis);
            }
        }
        withSlotsRemoved.clear();
    }

    /** Frees what has not been installed. */
    @Override
    public void close() {
        indexes.forEach(HashIndex::close);
        indexes.clear();
    }
}
