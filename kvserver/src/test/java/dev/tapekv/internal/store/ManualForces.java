package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.Random;

/** For tests of what waits for a force. */
public final class ManualForces {
    private ManualForces() {}

    /** A store that syncs always, but forces nothing until {@link Store#force} is called. */
    public static StoreOptions options() {
        return Stores.manual(1 << 20).syncAlways(true);
    }

    /** Such a store, after a write whose force has failed. */
    public static Store afterFailedForce() {
        SimulatedDisk disk = new SimulatedDisk(new Random(0));
        Store store = Store.open(disk, options());
        Stores.put(store, "unforced", "value");
        disk.failureRate = 1;
        assertThatThrownBy(store::force).isInstanceOf(TapeKvException.class);
        disk.failureRate = 0;
        return store;
    }
}
