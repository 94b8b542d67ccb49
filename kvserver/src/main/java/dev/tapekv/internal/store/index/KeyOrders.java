package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.Arrays;
import java.util.function.LongSupplier;

/** The {@link KeyOrder} of each space. One thread serves them in turn. */
public final class KeyOrders {
    private final KeyOrder[] orders = new KeyOrder[Spaces.PARTS + 1];

    public KeyOrders(LiveRecords records, StoreLock lock, StoreOptions options, Runnable wakeTask) {
        Arrays.setAll(orders, space -> new KeyOrder(records, space, lock, options, wakeTask));
    }

    public KeyOrder of(int space) {
        return orders[space];
    }

    /** Says where to learn how much the holder of the write lock has appended. Call it before the store is used. */
    public void setWriterBytes(LongSupplier appendedBytes) {
        for (KeyOrder order : orders) {
            order.setWriterBytes(appendedBytes);
        }
    }

    /** Needs no lock. */
    public long treeBytes() {
        return Arrays.stream(orders).mapToLong(KeyOrder::treeBytes).sum();
    }

    /** Builds, merges and shrinks until nothing is due. Call it without the lock. */
    public void round() {
        for (boolean isFirst = true, more = true; more; isFirst = false) {
            more = false;
            for (KeyOrder order : orders) {
                more |= order.step(isFirst);
            }
        }
    }

    /** Call it once no access can be opened. Waiting readers try again, and so learn of that. */
    public void stop() {
        for (KeyOrder order : orders) {
            order.stop();
        }
    }
}
