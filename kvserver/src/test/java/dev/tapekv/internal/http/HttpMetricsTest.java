package dev.tapekv.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpMetricsTest {
    @Test
    void countsHitsMissesAndLatencyBuckets(@TempDir Path data) {
        try (TestServer server = TestServer.start(data, new StoreOptions(), new ServerOptions());
                RawHttp http = new RawHttp(server.server().httpPort())) {
            http.put("/kv/k", "v");
            http.get("/kv/k");
            http.get("/kv/absent");
            http.post("/batch", "{\"operations\":[{\"op\":\"get\",\"key\":\"k\"}]}");
            String metrics = http.get("/metrics").text();
            assertThat(metrics)
                    .contains("tapekv_keyspace_hits_total{protocol=\"http\"} 2\n")
                    .contains("tapekv_keyspace_misses_total{protocol=\"http\"} 1\n")
                    .contains("tapekv_request_duration_seconds_bucket{protocol=\"http\",le=\"+Inf\"} 4\n")
                    .contains("tapekv_request_duration_seconds_count{protocol=\"http\"} 4\n");
            List<Long> buckets = metrics.lines()
                    .filter(line -> line.contains("_bucket{protocol=\"http\""))
                    .map(line -> Long.valueOf(line.substring(line.indexOf(' ') + 1)))
                    .toList();
            assertThat(buckets).hasSize(19).isSorted();
        }
    }
}
