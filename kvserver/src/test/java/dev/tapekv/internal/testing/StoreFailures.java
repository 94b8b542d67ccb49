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
        var unused =
                ((FailureLatch) field(field(store, "parts"), "failure")).fail(new IOException("Input/output error"));
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
