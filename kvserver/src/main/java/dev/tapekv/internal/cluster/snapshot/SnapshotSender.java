package dev.tapekv.internal.cluster.snapshot;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.backup.Snapshot;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Lets other members read this store's segments as they were at one moment, a block at a time. Any thread may call. */
public final class SnapshotSender implements AutoCloseable {
    /** The same in every version. */
    static final int BLOCK_BYTES = 1 << 20;

    private static final int MAX_OPEN_COPIES = 8;
    private static final long ABANDONED_AFTER_NANOS = SECONDS.toNanos(60);

    private record Transfer(Snapshot snapshot, long usedNanos) {}

    private final Store store;
    private final Replica replica;
    private final Map<Long, Transfer> transfers = new HashMap<>();

    public SnapshotSender(Store store, Replica replica) {
        this.store = store;
        this.replica = replica;
    }

    /** {@code [neededIndex + 1][the newest format that it reads, unless that is 1]} gets {@code [transfer][count]([name][bytes])...} */
    public synchronized byte[] open(ByteReader request) {
        long neededIndex = request.number() - 1;
        if ((request.hasMore() ? request.number() : 1) < Snapshot.FORMAT) {
            throw new RefusedException("its store has format " + Snapshot.FORMAT + "; upgrade this member first");
        }
        if (!replica.covers(neededIndex)) {
            throw new RefusedException("it has not come far enough itself");
        }
        if (transfers.size() == MAX_OPEN_COPIES) {
            throw new RefusedException("it is giving " + MAX_OPEN_COPIES + " copies already");
        }
        Snapshot snapshot = store.snapshot();
        long transfer = ThreadLocalRandom.current().nextLong();
        transfers.put(transfer, new Transfer(snapshot, System.nanoTime()));
        ByteWriter reply =
                new ByteWriter().number(transfer).number(snapshot.parts().size());
        snapshot.parts().forEach(part -> reply.text(part.name()).number(part.bytes()));
        return reply.toBytes();
    }

    /** {@code [transfer][part][offset]} gets the next block. */
    public byte[] read(ByteReader request) {
        Snapshot snapshot = renew(request.number());
        byte[] block = new byte[BLOCK_BYTES];
        int count = snapshot.read((int) request.number(), request.number(), block, 0, BLOCK_BYTES);
        return count == BLOCK_BYTES ? block : Arrays.copyOf(block, count);
    }

    /** {@code [transfer]} */
    public synchronized byte[] end(ByteReader request) {
        Transfer transfer = transfers.remove(request.number());
        if (transfer != null) {
            transfer.snapshot.close();
        }
        return new byte[0];
    }

    public synchronized void endAbandoned() {
        long nowNanos = System.nanoTime();
        transfers.values().removeIf(transfer -> {
            boolean abandoned = nowNanos - transfer.usedNanos > ABANDONED_AFTER_NANOS;
            if (abandoned) {
                transfer.snapshot.close();
            }
            return abandoned;
        });
    }

    private synchronized Snapshot renew(long id) {
        Transfer transfer =
                transfers.computeIfPresent(id, (same, old) -> new Transfer(old.snapshot, System.nanoTime()));
        if (transfer == null) {
            throw new RefusedException("it has given up on this copy");
        }
        return transfer.snapshot;
    }

    @Override
    public synchronized void close() {
        transfers.values().forEach(transfer -> transfer.snapshot.close());
        transfers.clear();
    }
}
