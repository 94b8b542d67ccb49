package dev.tapekv.bench.latency;

/**
 * What the generator sends in one turn.
 *
 * @param perSecond the fixed arrival rate; 0 sends on each connection as soon as its last request was answered
 * @param badClients how many {@link BadClients} there are beside these connections
 */
record Traffic(int port, int connections, double perSecond, long nanos, long seed, Mix mix, int badClients) {
    /**
     * GETs of the loaded keys, and SETs.
     *
     * @param firstSetKey where the SETs' keys start
     * @param setKeyCount how many keys the SETs pick from; 0 makes every one new
     */
    record Mix(int getPercent, int loadedKeyCount, int firstSetKey, int setKeyCount, int setValueBytes) {}
}
