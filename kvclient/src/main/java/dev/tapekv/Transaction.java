package dev.tapekv;

/**
 * One attempt of {@link KeyValueStore#transaction}. Its maps show the store with the transaction's own writes on top,
 * which nobody else sees until it commits. They have no asynchronous calls. One thread at a time may use it and them,
 * until the transaction's function returns.
 */
public interface Transaction {
    /**
     * Returns the map as this transaction sees it. Calls on {@code map} itself are no part of the transaction.
     *
     * @param map one that the transaction's store made
     */
    <K, V> StoreMap<K, V> of(StoreMap<K, V> map);

    /** As {@link #of(StoreMap)}, for a sorted map or any view of one. */
    <K, V> SortedStoreMap<K, V> of(SortedStoreMap<K, V> map);
}
