package dev.tapekv.internal.cluster.snapshot;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Replaces this member's store by a copy of another's segments, which pass from the socket straight to the disk. */
public final class SnapshotFetcher {
    /** So that the sender, the network and this disk all work at once. */
    private static final int BLOCKS_IN_FLIGHT = 4;

    private final Replica replica;
    private final Peers peers;
    private final SnapshotInstaller installer;
    private final Path incoming;
    private final Supplier<List<String>> sources;
    private final Consumer<String> log;
    private final Consumer<String> stopMember;
    private final AtomicLong fetchedCount = new AtomicLong();
    private String lastComplaint = "";
    private volatile boolean copying;

    /** @param sources the other members' addresses, the leader's first */
    public SnapshotFetcher(
            ClusterOptions options,
            Replica replica,
            Peers peers,
            Supplier<List<String>> sources,
            Consumer<String> stopMember) {
        this.replica = replica;
        this.peers = peers;
        this.installer = new SnapshotInstaller(options.disk());
        this.incoming = options.folder().resolve(Store.REPLICA_FOLDER).resolve(SnapshotInstaller.INCOMING);
        this.sources = sources;
        this.log = options.log();
        this.stopMember = stopMember;
    }

    public long fetchedCount() {
        return fetchedCount.get();
    }

    public boolean isCopying() {
        return copying;
    }

    /**
     * Asks each member in turn, and returns whether the store now covers {@code neededIndex}.
     *
     * @param firstChoice an address, or empty
     */
    public synchronized boolean tryFetch(long neededIndex, String firstChoice) {
        Set<String> addresses = new LinkedHashSet<>(firstChoice.isEmpty() ? List.of() : List.of(firstChoice));
        addresses.addAll(sources.get());
        List<String> complaints = new ArrayList<>();
        for (String address : addresses) {
            if (replica.covers(neededIndex)) {
                break;
            }
            try {
                fetch(address, neededIndex);
            } catch (IOException | TapeKvException e) {
                complaints.add(address + ": " + e.getMessage());
            }
        }
        boolean covered = replica.covers(neededIndex);
        String complaint = covered ? "" : "no copy of the store could be had yet " + complaints;
        if (!covered && !complaint.equals(lastComplaint)) {
            log.accept(complaint);
        }
        lastComplaint = complaint;
        return covered;
    }

    /** As {@link #tryFetch}, but from a follower if one serves: the leader is the busiest, and its store has the most garbage. */
    public boolean tryFetchSparing(long neededIndex, String leaderAddress) {
        String source = Peers.Answer.statuses(peers.describe(sources.get()).values()).stream()
                .filter(member ->
                        !member.isLeader() && member.refusal().isEmpty() && member.appliedIndex() >= neededIndex)
                .filter(member -> member.level() > FeatureLevel.INITIAL.number()) // Or it may differ from the leader.
                .map(member -> member.address().raftAddress())
                .findFirst()
                .orElse(leaderAddress);
        return tryFetch(neededIndex, source);
    }

    private void fetch(String address, long neededIndex) throws IOException {
        ByteReader offer = new ByteReader(peers.await(
                address, Rpc.OPEN_COPY, new ByteWriter().number(neededIndex + 1).number(Snapshot.FORMAT)));
        long transfer = offer.number();
        long startNanos = System.nanoTime();
        boolean replaces = replica.state() != null;
        copying = true;
        try {
            try (StoreCopy copy = installer.begin()) {
                for (int part = 0, count = offer.count(); part < count; part++) {
                    download(address, transfer, part, copy, offer.text(), offer.number());
                }
                copy.finish();
            } finally {
                var unused = peers.call(
                        address, Rpc.END_COPY, new ByteWriter().number(transfer).toBytes());
            }
            long keys = verify(incoming);
            install();
            fetchedCount.incrementAndGet();
            if (keys > 0 || replaces) {
                log.accept("copied %d keys from %s in %.1f s%s"
                        .formatted(
                                keys,
                                address,
                                (System.nanoTime() - startNanos) / 1e9,
                                replaces ? ", in place of its own store" : ""));
            }
        } finally {
            copying = false;
            installer.discardUnfinished();
        }
    }

    private void download(String address, long transfer, int part, StoreCopy copy, String name, long bytes)
            throws IOException {
        ArrayDeque<CompletableFuture<byte[]>> blocks = new ArrayDeque<>();
        long asked = 0;
        for (long offset = 0; offset < bytes; offset += SnapshotSender.BLOCK_BYTES) {
            for (; asked < bytes && blocks.size() < BLOCKS_IN_FLIGHT; asked += SnapshotSender.BLOCK_BYTES) {
                byte[] request = new ByteWriter()
                        .number(transfer)
                        .number(part)
                        .number(asked)
                        .toBytes();
                blocks.add(peers.call(address, Rpc.READ_COPY, request));
            }
            byte[] block = Futures.join(blocks.remove());
            if (block.length != Math.min(SnapshotSender.BLOCK_BYTES, bytes - offset)) {
                throw new IOException("one of its files is not of the length that it gave");
            }
            copy.append(name, block, block.length);
        }
    }

    /** Opening checks every record, and closing saves the index, so that the swap itself is quick. */
    private static long verify(Path folder) {
        try (Store copy = Store.open(folder, new StoreOptions().replica().backgroundThreads(false))) {
            return copy.stats().keys();
        }
    }

    private void install() throws IOException {
        installer.commit();
        try {
            replica.replaceFiles(() -> {
                try {
                    installer.swap();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (IOException | UncheckedIOException | TapeKvException e) {
            stopMember.accept("cannot put the copied store in place: " + e.getMessage());
            throw new IOException(e.getMessage(), e);
        }
    }
}
