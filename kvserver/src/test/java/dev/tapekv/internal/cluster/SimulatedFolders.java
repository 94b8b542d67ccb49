package dev.tapekv.internal.cluster;

import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.disk.Mapping;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Nested folders in memory that stop dead after some calls, and then forget, by seed, what was not forced. */
public final class SimulatedFolders implements FolderTree {
    private static final int SECTOR_BYTES = 512;

    /** Thrown by the call at which the machine stops, and by all after it. */
    public static final class Stopped extends Error {
        private static final long serialVersionUID = 1;
    }

    /** A folder, or with bytes a file. */
    private static final class Node {
        final Map<String, Node> names = new TreeMap<>();
        final Map<String, Node> durableNames = new TreeMap<>();
        byte[] bytes;
        byte[] durableBytes = {};
    }

    /** An atomic change of names, which a force of {@code folder} makes durable. */
    private record Change(Node folder, Consumer<Function<Node, Map<String, Node>>> apply) {}

    private static final class Machine {
        final Node root = new Node();
        final List<Change> unforced = new ArrayList<>();
        long callsLeft = Long.MAX_VALUE;
    }

    private final Machine machine;
    private final Path path;

    public SimulatedFolders() {
        this(new Machine(), Path.of("/"));
    }

    private SimulatedFolders(Machine machine, Path path) {
        this.machine = machine;
        this.path = path;
    }

    /** Returns whether {@code work} came to its end within so many calls. */
    public boolean runFor(long calls, Work work) throws IOException {
        machine.callsLeft = calls;
        try {
            work.run();
            return true;
        } catch (Stopped e) {
            return false;
        } finally {
            machine.callsLeft = Long.MAX_VALUE;
        }
    }

    public interface Work {
        void run() throws IOException;
    }

    /** Any subset of the unforced changes of names survives, and of the unforced sectors. */
    public void cutPower(Random random) {
        machine.unforced.stream().filter(change -> random.nextBoolean()).forEach(SimulatedFolders::makeDurable);
        machine.unforced.clear();
        forget(machine.root, random);
    }

    private static void forget(Node node, Random random) {
        if (node.bytes != null) {
            byte[] left =
                    Arrays.copyOf(node.durableBytes, (random.nextInt(4) == 0 ? node.durableBytes : node.bytes).length);
            int shared = Math.min(left.length, node.bytes.length);
            double arrives = random.nextDouble();
            for (int start = 0; start < shared; start += SECTOR_BYTES) {
                if (random.nextDouble() < arrives) {
                    System.arraycopy(node.bytes, start, left, start, Math.min(SECTOR_BYTES, shared - start));
                }
            }
            node.bytes = left;
            node.durableBytes = left.clone();
        }
        node.names.clear();
        node.names.putAll(node.durableNames);
        node.names.values().forEach(child -> forget(child, random));
    }

    /** Writes this folder to a real one. */
    public Path copyTo(Path target) throws IOException {
        Files.createDirectories(target);
        for (String name : list()) {
            if (isFolder(name)) {
                folder(name).copyTo(target.resolve(name));
            } else {
                Files.write(target.resolve(name), readFile(name));
            }
        }
        return target;
    }

    private void call() {
        if (--machine.callsLeft < 0) {
            throw new Stopped();
        }
    }

    private Node find(Path target) {
        Node node = machine.root;
        for (Path name : target) {
            node = node == null ? null : node.names.get(name.toString());
        }
        return node;
    }

    /** Either path may be null. */
    private void move(Node node, Path from, Path to) {
        call();
        Node source = from == null ? null : find(from.getParent());
        Node target = to == null ? null : find(to.getParent());
        Change change = new Change(to == null ? source : target, namesOf -> {
            if (from != null) {
                namesOf.apply(source).remove(from.getFileName().toString());
            }
            if (to != null) {
                namesOf.apply(target).put(to.getFileName().toString(), node);
            }
        });
        change.apply.accept(folder -> folder.names);
        machine.unforced.add(change);
    }

    private static void makeDurable(Change change) {
        change.apply.accept(folder -> folder.durableNames);
    }

    @Override
    public SimulatedFolders folder(String name) {
        return new SimulatedFolders(machine, path.resolve(name));
    }

    @Override
    public boolean isFolder(String name) {
        Node node = find(path.resolve(name));
        return node != null && node.bytes == null;
    }

    @Override
    public void createFolder() {
        if (find(path) == null) {
            SimulatedFolders parent = new SimulatedFolders(machine, path.getParent());
            parent.createFolder();
            move(new Node(), null, path);
            parent.forceFolder();
        }
    }

    @Override
    public void lock() {
        createFolder();
    }

    @Override
    public List<String> list() {
        return isFolder("") ? List.copyOf(find(path).names.keySet()) : List.of();
    }

    @Override
    public DiskFile create(String name) {
        Node file = new Node();
        file.bytes = new byte[0];
        move(file, null, path.resolve(name));
        return open(name);
    }

    @Override
    public void rename(String from, String to) {
        move(find(path.resolve(from)), path.resolve(from), path.resolve(to));
    }

    @Override
    public void delete(String name) {
        if (find(path.resolve(name)) != null) {
            move(null, path.resolve(name), null);
        }
    }

    @Override
    public void forceFolder() {
        call();
        List<Change> own = machine.unforced.stream()
                .filter(change -> change.folder == find(path))
                .toList();
        own.forEach(SimulatedFolders::makeDurable);
        machine.unforced.removeAll(own);
    }

    @Override
    public DiskFile open(String name) {
        Node file = find(path.resolve(name));
        return new DiskFile() {
            @Override
            public long size() {
                return file.bytes.length;
            }

            @Override
            public void read(long offset, ByteBuffer target) {
                target.put(file.bytes, (int) offset, target.remaining());
            }

            @Override
            public void write(long offset, ByteBuffer source) {
                truncate(Math.max(size(), offset + source.remaining()));
                source.get(file.bytes, (int) offset, source.remaining());
            }

            @Override
            public void truncate(long size) {
                call();
                file.bytes = Arrays.copyOf(file.bytes, (int) size);
            }

            @Override
            public void force() {
                call();
                file.durableBytes = file.bytes.clone();
            }

            @Override
            public Mapping map(int bytes) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public long usableBytes() {
        return totalBytes();
    }

    @Override
    public long totalBytes() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Mapping allocate(int bytes) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long overheadBytes() {
        return 0;
    }

    @Override
    public String describe(String name) {
        return path.resolve(name).toString();
    }

    @Override
    public void close() {}
}
