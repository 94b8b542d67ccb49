package dev.tapekv.internal.store.checkpoint;

import static dev.tapekv.internal.store.support.MemoryBlocks.BLOCK_BYTES;

import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/**
 * Brings an index's blocks into memory, on several threads if they are many. A whole block is checked and then mapped:
 * that is several times quicker than copying it, where each new page of memory is a fault.
 */
final class BlockLoader {
    private static final int BLOCKS_A_THREAD = 8;
    private static final int MAX_THREADS = 8;
    /** Small enough to stay in the CPU's cache between the read and the checksum. */
    private static final int CHECKED_BYTES = 256 << 10;

    private record Block(Mapping memory, boolean isOfFile) {}

    private final Disk disk;
    private final List<Section> sections;
    private final IntUnaryOperator capacities;
    private final Map<Integer, Block> loaded = new ConcurrentHashMap<>();
    private final AtomicInteger next = new AtomicInteger();

    private BlockLoader(Disk disk, List<Section> sections, IntUnaryOperator capacities) {
        this.disk = disk;
        this.sections = sections;
        this.capacities = capacities;
    }

    /** @param capacities the size of each block, by its number */
    static MemoryBlocks load(Disk disk, List<Section> sections, IntUnaryOperator capacities) throws IOException {
        BlockLoader loader = new BlockLoader(disk, sections, capacities);
        MemoryBlocks blocks = new MemoryBlocks();
        try {
            loader.run();
        } catch (IOException | RuntimeException | Error e) {
            loader.loaded.values().forEach(block -> block.memory.close());
            throw e;
        }
        for (int i = 0; i < sections.size(); i++) {
            Block block = Objects.requireNonNull(loader.loaded.get(i));
            blocks.add(block.memory, block.isOfFile);
        }
        return blocks;
    }

    private void run() throws IOException {
        int threads = Math.min(Runtime.getRuntime().availableProcessors(), sections.size() / BLOCKS_A_THREAD);
        if (threads < 2) {
            work();
            return;
        }
        DaemonThreads factory = new DaemonThreads("tapekv-load");
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int i = 0; i < Math.min(threads, MAX_THREADS); i++) {
            workers.add(CompletableFuture.runAsync(
                    this::workUnchecked, job -> factory.newThread(job).start()));
        }
        try {
            CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof UncheckedIOException io ? io.getCause() : new IOException(e.getCause());
        }
    }

    private void workUnchecked() {
        try {
            work();
        } catch (IOException e) {
            next.set(sections.size());
            throw new UncheckedIOException(e);
        }
    }

    private void work() throws IOException {
        try (SectionReader reader = new SectionReader(disk);
                Mapping scratch = disk.allocate(CHECKED_BYTES)) {
            for (int i; (i = next.getAndIncrement()) < sections.size(); ) {
                Section section = sections.get(i);
                if (section.bytes() > capacities.applyAsInt(i)) {
                    throw new DamagedCheckpointException(section.offset());
                }
                Mapping mapped = isWhole(i) ? reader.file.mapPrivately(section.offset(), BLOCK_BYTES) : null;
                Mapping memory = mapped != null ? mapped : disk.allocate(capacities.applyAsInt(i));
                loaded.put(i, new Block(memory, mapped != null));
                reader.check(
                        section, (mapped != null ? scratch : memory).buffer().duplicate());
            }
        }
    }

    private boolean isWhole(int block) {
        return sections.get(block).bytes() == BLOCK_BYTES;
    }
}
