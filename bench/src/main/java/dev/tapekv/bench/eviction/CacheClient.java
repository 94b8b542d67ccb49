package dev.tapekv.bench.eviction;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.servers.RespClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Uses a server as an application uses a cache: it gets a key, and sets it if it was missing. */
final class CacheClient {
    static final int VALUE_BYTES = 200;

    private static final int PIPELINE = 50;

    record Tally(double missPercent, double meanKeys) {}

    private final RespClient client;
    private final int[] requests;

    CacheClient(RespClient client, int[] requests) {
        this.client = client;
        this.requests = requests;
    }

    Tally request(int from, int to) throws IOException {
        LongSummaryStatistics sizes = new LongSummaryStatistics();
        long misses = 0;
        for (int first = from; first < to; first += PIPELINE) {
            misses += pipeline(first, Math.min(to, first + PIPELINE));
            if ((first - from) % (20 * PIPELINE) == 0) {
                sizes.accept(size());
            }
        }
        return new Tally(100.0 * misses / (to - from), sizes.getAverage());
    }

    long size() throws IOException {
        return Long.parseLong(client.call("DBSIZE"));
    }

    private int pipeline(int from, int to) throws IOException {
        for (int i = from; i < to; i++) {
            client.send("GET", keyOf(requests[i]));
        }
        List<String> missed = new ArrayList<>();
        for (int i = from; i < to; i++) {
            String key = keyOf(requests[i]);
            String reply = client.reply();
            if (reply.equals(RespClient.NIL)) {
                missed.add(key);
            } else {
                BenchFailure.check(reply.equals(valueOf(key)), "a hit gave another key's value");
            }
        }
        for (String key : missed) {
            client.send("SET", key, valueOf(key));
        }
        for (int i = 0; i < missed.size(); i++) {
            client.reply();
        }
        return missed.size();
    }

    private static String keyOf(int rank) {
        return "key:" + (1_000_000_000 + rank);
    }

    private static String valueOf(String key) {
        return key + "v".repeat(VALUE_BYTES - key.length());
    }
}
