package dev.tapekv.internal.procedure;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.Procedure;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of an atomic procedure: a group, under a write lock that the caller holds. */
public final class AtomicRun {
    private AtomicRun() {}

    public static byte @Nullable [] run(
            String name, Procedure.Atomic procedure, WriteAccess access, List<byte[]> arguments) {
        Locked store = new Locked(access);
        access.begin();
        try {
            byte[] result = UserCode.run(name, () -> procedure.run(store, arguments));
            store.rethrowLocalFault();
            access.commit();
            return result;
        } catch (RuntimeException | Error e) {
            access.rollback();
            store.rethrowLocalFault();
            throw e;
        } finally {
            store.end();
        }
    }

    private static final class Locked extends ProcedureStore {
        private static final int SPARE_FRAMES = 1024;

        private final WriteAccess access;
        private final Thread owner = Thread.currentThread();
        /**
         * A procedure must not outlive a fault of this one disk by catching it: replicas would part ways. Nor the news
         * that keys are not yet in order, on which it is undone and run again.
         */
        private @Nullable RuntimeException localFault;

        Locked(WriteAccess access) {
            this.access = access;
        }

        @Override
        protected <T> T query(Function<ReadAccess, T> query) {
            checkNotEnded();
            if (Thread.currentThread() != owner) {
                throw new IllegalStateException("an atomic procedure's store belongs to the thread that runs it");
            }
            try {
                return query.apply(access);
            } catch (DiskFullException | DamagedDataException | DataNotReadyException e) {
                localFault = e;
                throw e;
            }
        }

        @Override
        protected <T extends @Nullable Object> T change(Function<WriteAccess, T> change) {
            descend(SPARE_FRAMES);
            return query(locked -> change.apply(access));
        }

        /** Only the procedure itself can be in conflict with it, and everyone would wait while it backed off. */
        @Override
        protected int transactionAttempts() {
            return 1;
        }

        /** Makes a runaway recursion overflow the stack here, and not halfway through a change to the index. */
        private static int descend(int frames) {
            return frames == 0 ? 0 : descend(frames - 1) + 1;
        }

        void rethrowLocalFault() {
            if (localFault != null) {
                throw localFault;
            }
        }
    }
}
