package dev.tapekv.embedded;

import dev.tapekv.Decoder;
import dev.tapekv.Procedure;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.operation.LockingStore;
import dev.tapekv.internal.operation.RangePager;
import dev.tapekv.internal.procedure.AtomicRun;
import dev.tapekv.internal.procedure.OffLockProcedures;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The reads of an embedded store, owned or read-only. They take its lock on the caller's thread, and run no caller's code under it. */
abstract class DirectStore extends LockingStore implements EmbeddedStore, OffLockProcedures.Visits {
    private final Procedures procedures;

    @SuppressWarnings("ThreadLocalUsage") // Not static: it refers to this store's files, and should go when they do.
    private final ThreadLocal<Scratch> scratches = ThreadLocal.withInitial(Scratch::new);

    DirectStore(Procedures procedures) {
        this.procedures = procedures;
    }

    abstract ReadAccess openAccess();

    /** Once the access is closed, and before the answer is given. */
    abstract void afterRead();

    /** Whether a record may have to be read from the disk, which is then done off the lock. */
    abstract boolean mayBeCold();

    @Override
    public byte @Nullable [] get(byte[] key) {
        awaitDisk(key);
        Scratch scratch = scratch();
        byte[] value;
        try (ReadAccess access = openAccess()) {
            value = scratch.lookUp(access, key) ? scratch.entry.copyValue() : null;
        }
        afterRead();
        return value;
    }

    @Override
    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        awaitDisk(key);
        Scratch scratch = scratch();
        Slice value = null;
        try (ReadAccess access = openAccess()) {
            if (scratch.lookUp(access, key)) {
                value = scratch.entry.isLarge() ? Slice.of(scratch.entry.copyValue()) : scratch.entry.value();
            }
        }
        afterRead();
        scratch.inUse = true;
        try {
            return value == null ? null : decoder.decode(value.array(), value.offset(), value.length());
        } finally {
            scratch.inUse = false;
        }
    }

    @Override
    public int read(byte[] key, byte[] buffer) {
        awaitDisk(key);
        Scratch scratch = scratch();
        int length;
        try (ReadAccess access = openAccess()) {
            length = scratch.lookUp(access, key) ? scratch.copyValueTo(buffer) : ABSENT;
        }
        afterRead();
        return length;
    }

    @Override
    public void readAll(byte[][] keys, byte[][] buffers, int[] lengths) {
        if (buffers.length < keys.length || lengths.length < keys.length) {
            throw new IllegalArgumentException(keys.length + " keys need as many buffers and lengths");
        }
        awaitDisk(keys);
        Scratch scratch = scratch();
        try (ReadAccess access = openAccess()) {
            for (int i = 0; i < keys.length; i++) {
                lengths[i] = scratch.lookUp(access, keys, i) ? scratch.copyValueTo(buffers[i]) : ABSENT;
            }
        }
        afterRead();
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> wanted) {
        byte[][] keys = wanted.toArray(new byte[0][]);
        Operations.checkCount(keys.length);
        byte[][] values = new byte[keys.length][];
        awaitDisk(keys);
        Scratch scratch = scratch();
        try (ReadAccess access = openAccess()) {
            for (int i = 0; i < keys.length; i++) {
                if (scratch.lookUp(access, keys, i)) {
                    values[i] = scratch.entry.copyValue();
                }
            }
        }
        afterRead();
        return Collections.unmodifiableList(Arrays.asList(values));
    }

    @Override
    public RangePage page(RangeQuery query) {
        Scratch scratch = scratch();
        return query(access -> RangePager.page(access, query, scratch.entry));
    }

    @Override
    public byte @Nullable [] callProcedure(String name, List<byte[]> arguments) {
        Procedure procedure = procedures.get(name);
        if (!(procedure instanceof Procedure.Atomic atomic)) {
            return OffLockProcedures.runBlocking(name, ProcedureRunner.asBlocking(name, procedure), this, arguments);
        }
        return this.<byte @Nullable []>change(access -> AtomicRun.run(name, atomic, access, arguments));
    }

    @Override
    public Matches matchSlice(String name, ScanCursor cursor, List<byte[]> arguments) {
        return OffLockProcedures.matchSlice(
                name, ProcedureRunner.asScanning(name, procedures.get(name)), this, cursor, arguments);
    }

    @Override
    public BatchOutcome apply(List<Operation> operations) {
        if (mayBeCold()) {
            awaitDisk(operations.stream().map(Operation::key).toArray(byte[][]::new));
        }
        return super.apply(operations);
    }

    final void awaitDisk(byte[] key) {
        if (mayBeCold()) {
            awaitDisk(new byte[][] {key});
        }
    }

    /** So that no other thread waits for the lock while these keys' records are read. */
    private void awaitDisk(byte[][] keys) {
        for (int first = 0; first < keys.length && mayBeCold(); first += PrefetchKeys.CAPACITY) {
            int from = first;
            query(access -> access.waiting(() -> scratch().prefetch(access, keys, from)));
        }
    }

    private Scratch scratch() {
        Scratch scratch = scratches.get();
        return scratch.inUse ? new Scratch() : scratch;
    }

    @Override
    public <T> T query(Function<ReadAccess, T> query) {
        while (true) {
            T result;
            try (ReadAccess access = openAccess()) {
                result = query.apply(access);
            } catch (DataNotReadyException e) {
                e.ready().join();
                continue;
            }
            afterRead();
            return result;
        }
    }
}
