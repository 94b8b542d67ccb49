package dev.tapekv.internal.cluster.lead;

import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.store.Store;

/**
 * What the leader lets puts take. They are refused before the disk is full: were the members to meet its end, none could
 * apply the log, and so none could reach the deletes in it.
 *
 * @param marginBytes what is kept back of the store's own room
 */
public record DiskRoom(long putBytes, long marginBytes) {
    private static final long MAX_STORE_MARGIN_BYTES = 8 << 20;
    private static final long MAX_LOG_MARGIN_BYTES = 128 << 20;

    /** Call it without an access open. */
    static DiskRoom measure(Store store, FolderTree disk) {
        long storeRoom = store.putRoomBytes();
        long storeMargin =
                Math.min(MAX_STORE_MARGIN_BYTES, (storeRoom + store.stats().diskBytes()) / 8);
        long logMargin = Math.min(MAX_LOG_MARGIN_BYTES, disk.totalBytes() / 4);
        return new DiskRoom(
                Math.max(0, Math.min(storeRoom - storeMargin, disk.usableBytes() - logMargin)), storeMargin);
    }
}
