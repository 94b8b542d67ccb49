package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.Random;
import java.util.function.Consumer;

/** For tests of what waits for a force. */
public final class ManualForces {
    private ManualForces() {}

    /** A store that syncs always, but forces nothing until {@link Store#force} is called. */
    public static StoreOptions options() {
        return Stores.manual(1 << 20).syncAlways(true);
    }

    /** Such a store, after a write whose force has failed. */
    public static Store afterFailedForce() {
        return afterFailedForce(store -> Stores.put(store, "unforced", "value"));
    }

    /** Such a store, after {@code before} has written to it and the force has failed. */
    public static Store afterFailedForce(Consumer<Store> before) {
        SimulatedDisk disk = new SimulatedDisk(new Random(0));
        Store store = Store.open(disk, options());
        before.accept(store);
        disk.failureRate = 1;
        assertThatThrownBy(store::force).isInstanceOf(TapeKvException.class);
        disk.failureRate = 0;
        return store;
    }
}
