package dev.tapekv.internal.testing;

import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.FailureLatch;
import java.io.IOException;
import java.lang.reflect.Field;

/** For tests of what a server makes of a failed store. Those of the store itself make a simulated disk fail. */
public final class StoreFailures {
    private StoreFailures() {}

    /** Does to a store on a real disk what a failed force does. */
    public static void fail(Store store) throws ReflectiveOperationException {
        Field latch = Store.class.getDeclaredField("failure");
        latch.setAccessible(true);
        var unused = ((FailureLatch) latch.get(store)).fail(new IOException("Input/output error"));
    }
}
