package dev.tapekv.internal.store.checkpoint;

import static dev.tapekv.internal.store.support.MemoryBlocks.BLOCK_BYTES;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.checkpoint.Section.Kind;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.IndexCapture;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.SavedIndexes;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.order.TreeSnapshot;
import dev.tapekv.internal.store.support.StoreLock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes the sections of one checkpoint while the store serves. The hash indexes are copied before the cut, with the
 * changes that reach them until then; the trees after it, from snapshots. No file is touched under the store's lock.
 */
final class CheckpointWriter implements AutoCloseable {
    /** A writer waits while this much is copied, which takes about a tenth of a millisecond. */
    private static final int STEP_BYTES = 1 << 20;

    private static final int SMALL_STEP_BYTES = 64 << 10;
    /** Another round is needed if a clear has replaced a large index, or a small one has grown large. */
    private static final int MAX_ROUNDS = 3;

    private record Piece(Kind kind, int space, ByteBuffer contents) {}

    private final LiveRecords records;
    private final StoreLock lock;
    private final Disk disk;
    private final SectionWriter out;
    private final BooleanSupplier mayGoOn;
    private final Mapping step;

    private final Map<Integer, IndexCapture> captures = new TreeMap<>();
    private final Map<Integer, TreeSnapshot> trees = new TreeMap<>();
    /** Taken under the lock, to be written after it. */
    private final List<Piece> pieces = new ArrayList<>();

    private @Nullable ByteBuffer cut;
    private boolean hasAllTrees = true;

    /** @param mayGoOn is asked between steps, with no lock held */
    CheckpointWriter(
            Disk disk,
            LiveRecords records,
            StoreLock lock,
            SectionWriter out,
            long expectedBytes,
            BooleanSupplier mayGoOn) {
        this.disk = disk;
        this.records = records;
        this.lock = lock;
        this.out = out;
        this.mayGoOn = mayGoOn;
        step = disk.allocate(expectedBytes > STEP_BYTES ? STEP_BYTES : SMALL_STEP_BYTES);
    }

    /**
     * Returns the cut, or null if the checkpoint was given up.
     *
     * @param manifest describes the log as it is, under the lock
     * @param atRest runs its argument under the write lock, with all puts indexed and the cleaner between passes
     */
    @Nullable
    Cut write(Supplier<Manifest> manifest, Consumer<Runnable> atRest) throws IOException {
        for (int round = 0; round < MAX_ROUNDS && cut == null; round++) {
            for (IndexCapture capture : reading(this::startCaptures)) {
                if (!writePages(capture)) {
                    return null;
                }
            }
            atRest.accept(() -> tryCut(manifest.get()));
        }
        if (cut == null) {
            return null;
        }
        Cut taken = new Cut(cut.duplicate().order(cut.order()));
        writePieces();
        for (Map.Entry<Integer, TreeSnapshot> tree : trees.entrySet()) {
            if (!writeTree(tree.getKey(), tree.getValue())) {
                return null;
            }
        }
        return taken;
    }

    boolean hasAllTrees() {
        return hasAllTrees;
    }

    private List<IndexCapture> startCaptures() {
        dropSpoiledCaptures();
        List<IndexCapture> started = new ArrayList<>();
        for (HashIndex index : records.usedIndexes()) {
            if (needsCapture(index)) {
                IndexCapture capture = new IndexCapture(disk, index);
                captures.put(index.space(), capture);
                started.add(capture);
            }
        }
        return started;
    }

    private boolean needsCapture(HashIndex index) {
        return !IndexCapture.isSmall(index) && !captures.containsKey(index.space());
    }

    private void dropSpoiledCaptures() {
        for (IndexCapture capture : List.copyOf(captures.values())) {
            if (!capture.isGood(records)) {
                captures.remove(capture.space());
                capture.end();
                capture.close();
                out.forget(section -> section.space() == capture.space());
            }
        }
    }

    private boolean writePages(IndexCapture capture) throws IOException {
        for (int written = 0; capture.hasMore(); written %= BLOCK_BYTES) {
            ByteBuffer buffer = step.buffer().clear();
            if (!mayGoOn.getAsBoolean()) {
                return false;
            }
            if (!reading(() -> capture.isGood(records) && capture.read(buffer))) {
                return true; // The next round starts it again.
            }
            if (written == 0) {
                out.begin(Kind.HASH_PAGES, capture.space());
            }
            written = out.append(buffer.flip());
            if (written == BLOCK_BYTES) {
                reading(this::takeChanges);
                writePieces();
            }
        }
        out.write(Kind.HASH_PAGE_TABLE, capture.space(), capture.pageTable());
        return mayGoOn.getAsBoolean();
    }

    private List<Piece> takeChanges() {
        captures.forEach((space, capture) ->
                capture.takeChanges().forEach(changes -> pieces.add(new Piece(Kind.HASH_CHANGES, space, changes))));
        return pieces;
    }

    private void writePieces() throws IOException {
        for (Piece piece : pieces) {
            out.write(piece.kind, piece.space, piece.contents);
        }
        pieces.clear();
    }

    private void tryCut(Manifest manifest) {
        dropSpoiledCaptures();
        if (records.usedIndexes().stream().anyMatch(this::needsCapture)
                || captures.values().stream().anyMatch(IndexCapture::hasMore)) {
            return;
        }
        captures.values().forEach(IndexCapture::end);
        takeChanges();
        for (HashIndex index : records.usedIndexes()) {
            if (!captures.containsKey(index.space())) {
                pieces.add(new Piece(Kind.HASH_CHANGES, index.space(), IndexCapture.asInserts(index)));
            }
            TreeSnapshot tree = SavedIndexes.snapshotTree(index);
            if (tree != null) {
                trees.put(index.space(), tree);
            }
        }
        cut = Cut.encode(manifest, records);
        pieces.add(new Piece(Kind.CUT, 0, cut));
    }

    private boolean writeTree(int space, TreeSnapshot tree) throws IOException {
        while (tree.hasMore()) {
            if (!mayGoOn.getAsBoolean()) {
                return false;
            }
            if (tree.isAtStartOfChunk()) {
                out.begin(Kind.TREE_PAGES, space);
            }
            if (!tree.read(step.buffer().clear())) {
                out.forget(section -> section.kind() == Kind.TREE_PAGES && section.space() == space);
                hasAllTrees = false;
                return true;
            }
            out.append(step.buffer().flip());
        }
        tree.close();
        out.write(Kind.TREE, space, tree.description());
        return true;
    }

    private <T> T reading(Supplier<T> work) {
        int stripe = lock.lockRead();
        try {
            return work.get();
        } finally {
            lock.unlockRead(stripe);
        }
    }

    @Override
    public void close() {
        int stripe = lock.lockRead();
        try {
            captures.values().forEach(IndexCapture::end);
        } finally {
            lock.unlockRead(stripe);
        }
        captures.values().forEach(IndexCapture::close);
        trees.values().forEach(TreeSnapshot::close);
        step.close();
    }
}
