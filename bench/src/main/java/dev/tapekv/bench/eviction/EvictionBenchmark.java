package dev.tapekv.bench.eviction;

import dev.tapekv.bench.eviction.CacheClient.Tally;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/** Two caches that hold as many keys get the same requests. TapeKV goes first, and tells how many that is. */
public final class EvictionBenchmark implements Benchmark {
    private static final String EXACT_LRU = "An exact LRU, simulated";
    private static final double ZIPF_EXPONENT = 0.99;
    /** The disk limit for each key there is, at which the store holds about a tenth of them. */
    private static final int DISK_BYTES_PER_KEY = 50;
    /** Valkey's limit is adjusted so many times while it warms up. */
    private static final int ADJUSTMENTS = 10;

    @Override
    public String name() {
        return "eviction";
    }

    @Override
    public String summary() {
        return "The miss ratio of --when-full evict and of Valkey's allkeys-lru, with room for a tenth of the keys.";
    }

    @Override
    public List<String> cases() {
        return List.of("zipf");
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.VALKEY.name());
    }

    @Override
    public Needs needs(Options options) {
        return Needs.megabytes(1000, 500);
    }

    @Override
    public void run(Run run) throws Exception {
        int keys = Math.max(100_000, run.options().count(1_000_000, 100_000));
        run.report()
                .fact("Data", keys + " keys, values of " + CacheClient.VALUE_BYTES + " bytes, Zipf " + ZIPF_EXPONENT);
        run.report().fact("Load", "a GET, and after a miss a SET; " + 2 * keys + " to warm up, and as many counted");
        Metric misses = run.report().metric("Misses", Unit.PERCENT).target(Server.TAPEKV, 1, Peer.VALKEY.name());
        Metric held = run.report().metric("Keys held, on average", Unit.COUNT);
        Optional<Path> valkey =
                run.options().wantsContender(Peer.VALKEY.name()) ? run.find(Peer.VALKEY) : Optional.empty();
        for (int round = 1; round <= run.options().rounds(); round++) {
            run.progress("Round " + round);
            int[] requests = zipf(keys, 4 * keys, round);
            Tally ours = runTapeKv(run, requests, (long) keys * DISK_BYTES_PER_KEY);
            misses.add(Server.TAPEKV, ours.missPercent());
            held.add(Server.TAPEKV, ours.meanKeys());
            misses.add(EXACT_LRU, lruMissPercent(requests, ours.meanKeys()));
            if (valkey.isPresent()) {
                Tally theirs = runValkey(run, valkey.get(), requests, ours.meanKeys());
                misses.add(Peer.VALKEY.name(), theirs.missPercent());
                held.add(Peer.VALKEY.name(), theirs.meanKeys());
                BenchFailure.check(theirs.meanKeys() > 0.99 * ours.meanKeys(), "Valkey held fewer keys than TapeKV");
            }
        }
        run.report().note("Valkey tells recency to the second, which is coarse at this rate; hence the exact LRU.");
        run.report().checked("Every hit gave the value of its own key, and no SET was refused.");
    }

    private static int[] zipf(int keys, int count, long seed) {
        double[] cumulative = new double[keys];
        Arrays.setAll(cumulative, rank -> Math.pow(rank + 1.0, -ZIPF_EXPONENT));
        Arrays.parallelPrefix(cumulative, Double::sum);
        return new SplittableRandom(seed)
                .doubles(count, 0, cumulative[keys - 1])
                .mapToInt(drawn -> Math.abs(Arrays.binarySearch(cumulative, drawn) + 1))
                .toArray();
    }

    private static Tally runTapeKv(Run run, int[] requests, long diskBytes) throws Exception {
        List<String> flags = List.of("--max-disk", Long.toString(diskBytes), "--when-full", "evict");
        try (Server server = Server.startTapeKv(run, Cores.SERVER, run.newFolder(Server.TAPEKV), List.of(), flags);
                RespClient client = server.connect()) {
            CacheClient cache = new CacheClient(client, requests);
            cache.request(0, requests.length / 2);
            return cache.request(requests.length / 2, requests.length);
        }
    }

    private static Tally runValkey(Run run, Path program, int[] requests, double keys) throws Exception {
        try (Server server = Server.startPeer(run, Peer.VALKEY.name(), program, Durability.EVERYSEC);
                RespClient client = server.connect()) {
            // Its log has no bearing on what it evicts, and the log's buffers would blur the limit.
            client.call("CONFIG", "SET", "appendonly", "no", "maxmemory-policy", "allkeys-lru");
            long emptyBytes = usedMemory(client);
            CacheClient cache = new CacheClient(client, requests);
            int warmUp = requests.length / 2;
            for (int step = 0; step < ADJUSTMENTS; step++) {
                cache.request(warmUp / ADJUSTMENTS * step, warmUp / ADJUSTMENTS * (step + 1));
                double bytesPerKey = (double) (usedMemory(client) - emptyBytes) / cache.size();
                long limit = emptyBytes + Math.round(1.005 * keys * bytesPerKey);
                client.call("CONFIG", "SET", "maxmemory", Long.toString(limit));
            }
            return cache.request(warmUp, requests.length);
        }
    }

    private static long usedMemory(RespClient client) throws IOException {
        String field = "used_memory:";
        return client.call("INFO", "memory")
                .lines()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.substring(field.length())))
                .findFirst()
                .orElseThrow();
    }

    private static double lruMissPercent(int[] requests, double keys) {
        Map<Integer, Boolean> lru = new LinkedHashMap<>(16, 0.75f, true);
        long misses = 0;
        for (int i = 0; i < requests.length; i++) {
            misses += lru.put(requests[i], true) == null && i >= requests.length / 2 ? 1 : 0;
            if (lru.size() > keys) {
                lru.remove(lru.keySet().iterator().next());
            }
        }
        return 200.0 * misses / requests.length;
    }
}
