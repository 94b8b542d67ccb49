package dev.tapekv.internal.store;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.log.Segment;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A folder in memory that, by seed, fails calls, fills up, stops dead, and forgets what was not forced. */
final class SimulatedDisk implements Disk {
    /** Thrown by the call at which the machine stops, and by all after it. */
    static final class Stopped extends Error {
        private static final long serialVersionUID = 1;

        Stopped() {
            super("the machine stopped", null, false, false);
        }
    }

    /** The store's forces, any of which can be made to do nothing. */
    enum Force {
        LOG,
        SURVIVOR,
        RECOVERED_LOG,
        MANIFEST,
        FOLDER
    }

    double failureRate;
    boolean outOfDescriptors;
    boolean refusesDeletes;
    long capacityBytes = 1L << 40;
    Force ignoredForce;
    int openAllocations;

    private final Random random;
    private Map<String, SimulatedFile> files = new TreeMap<>();
    private Map<String, SimulatedFile> durableFiles = new TreeMap<>();
    private final List<Consumer<Map<String, SimulatedFile>>> unforcedChanges = new ArrayList<>();
    private long callsLeft = Long.MAX_VALUE;

    SimulatedDisk(Random random) {
        this.random = random;
    }

    void stopAfter(long calls) {
        callsLeft = calls;
    }

    /** Any subset of the unforced creates, renames and deletes survives. */
    void cutPower() {
        for (Consumer<Map<String, SimulatedFile>> change : unforcedChanges) {
            if (random.nextBoolean()) {
                change.accept(durableFiles);
            }
        }
        unforcedChanges.clear();
        IdentityHashMap<SimulatedFile, SimulatedFile> survivors = new IdentityHashMap<>();
        durableFiles.replaceAll((name, file) -> survivors.computeIfAbsent(file, old -> old.afterPowerCut(random)));
        files = new TreeMap<>(durableFiles);
    }

    private boolean callFails() {
        if (--callsLeft < 0) {
            throw new Stopped();
        }
        return random.nextDouble() < failureRate;
    }

    private void call() throws IOException {
        if (callFails()) {
            throw new IOException("simulated I/O error");
        }
    }

    private void takeDescriptor(String name) throws IOException {
        if (outOfDescriptors) {
            throw new FileSystemException(name, null, "Too many open files");
        }
    }

    private void change(Consumer<Map<String, SimulatedFile>> change) {
        change.accept(files);
        unforcedChanges.add(change);
    }

    private SimulatedFile existing(String name) throws IOException {
        call();
        if (!files.containsKey(name)) {
            throw new NoSuchFileException(name);
        }
        return files.get(name);
    }

    @Override
    public void lock() throws IOException {
        call();
    }

    @Override
    public List<String> list() throws IOException {
        call();
        return List.copyOf(files.keySet());
    }

    @Override
    public DiskFile create(String name) throws IOException {
        delete(name);
        takeDescriptor(name);
        call();
        SimulatedFile file = new SimulatedFile();
        change(names -> names.put(name, file));
        return new Handle(name, file);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        takeDescriptor(name);
        return new Handle(name, existing(name));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        SimulatedFile file = existing(from);
        change(names -> {
            names.remove(from);
            names.put(to, file);
        });
    }

    @Override
    public void delete(String name) throws IOException {
        call();
        if (refusesDeletes && files.containsKey(name)) {
            throw new FileSystemException(name, null, "Operation not permitted");
        }
        if (files.containsKey(name)) {
            change(names -> names.remove(name));
        }
    }

    @Override
    public void forceFolder() throws IOException {
        call();
        if (ignoredForce != Force.FOLDER) {
            durableFiles = new TreeMap<>(files);
            unforcedChanges.clear();
        }
    }

    /** Without a call that could fail. */
    byte[] contentsOf(String name) {
        return files.get(name).cached;
    }

    long usedBytes() {
        return files.values().stream().mapToLong(file -> file.allocated).sum();
    }

    @Override
    public long usableBytes() {
        return Math.max(0, capacityBytes - usedBytes());
    }

    @Override
    public Mapping allocate(int bytes) {
        openAllocations++;
        return new Memory(ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN), null, null);
    }

    @Override
    public long overheadBytes() {
        return 0;
    }

    @Override
    public String describe(String name) {
        return name;
    }

    @Override
    public void close() {}

    private void force(Force kind, SimulatedFile file, int from, int to) throws IOException {
        boolean fails = callFails();
        if (kind != ignoredForce) {
            file.force(from, to, !fails);
        }
        if (fails) {
            throw new IOException("simulated failure of a force");
        }
    }

    private final class Handle implements DiskFile {
        private final String name;
        private final SimulatedFile file;

        Handle(String name, SimulatedFile file) {
            this.name = name;
            this.file = file;
        }

        @Override
        public long size() throws IOException {
            call();
            return file.size;
        }

        @Override
        public void read(long offset, ByteBuffer target) throws IOException {
            call();
            if (offset + target.remaining() > file.size) {
                throw new EOFException(name);
            }
            target.put(file.cached, (int) offset, target.remaining());
        }

        @Override
        public void write(long offset, ByteBuffer source) throws IOException {
            int count = callFails() ? random.nextInt(source.remaining()) : source.remaining();
            count = (int) Math.max(0, Math.min(count, file.allocated + usableBytes() - offset));
            file.resize(Math.max(file.size, (int) offset + count));
            source.get(file.cached, (int) offset, count);
            file.written((int) offset, (int) offset + count);
            if (source.hasRemaining()) {
                throw new IOException("simulated short write");
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            call();
            file.resize((int) Math.min(size, file.size));
        }

        @Override
        public void force() throws IOException {
            SimulatedDisk.this.force(
                    Segment.isSegmentName(name) ? Force.RECOVERED_LOG : Force.MANIFEST, file, 0, file.size);
        }

        @Override
        public Mapping map(int bytes) throws IOException {
            call();
            file.resize(Math.max(file.size, bytes));
            boolean survivor = Segment.isSegmentName(name) && Segment.isSurvivorAt(Segment.startOf(name));
            return new Memory(
                    ByteBuffer.wrap(file.cached, 0, bytes).slice().order(ByteOrder.LITTLE_ENDIAN),
                    file,
                    survivor ? Force.SURVIVOR : Force.LOG);
        }

        @Override
        public void close() {}
    }

    private final class Memory implements Mapping {
        private final ByteBuffer buffer;
        private final SimulatedFile file;
        private final Force kind;
        private boolean closed;

        Memory(ByteBuffer buffer, SimulatedFile file, Force kind) {
            this.kind = kind;
            this.buffer = buffer;
            this.file = file;
        }

        @Override
        public ByteBuffer buffer() {
            return buffer;
        }

        @Override
        public void force(int from, int to) throws IOException {
            checkOpen();
            SimulatedDisk.this.force(kind, file, from, to);
        }

        @Override
        public void close() {
            checkOpen();
            closed = true;
            openAllocations -= file == null ? 1 : 0;
            buffer.limit(0); // Any later access throws, where real memory would crash the JVM.
        }

        private void checkOpen() {
            if (closed) {
                throw new AssertionError("a mapping was used after it was closed");
            }
        }
    }
}
