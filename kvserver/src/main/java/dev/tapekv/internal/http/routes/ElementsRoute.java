package dev.tapekv.internal.http.routes;

import static java.util.Objects.requireNonNullElse;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;

/** {@code GET /elements}, which answers with an {@link ElementPage}. */
record ElementsRoute(Backend backend) {
    private static final List<String> PARAMETERS = List.of("key", "cursor", "limit");
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;

    void get(HttpExchange exchange) {
        Query query = Query.of(exchange, PARAMETERS);
        byte[] key = query.bytes("key");
        if (key == null) {
            throw new Problem(400, "name the key, as /elements?key=KEY");
        }
        Limits.checkKey(key.length);
        String cursor = requireNonNullElse(query.text("cursor"), "");
        int limit = (int) query.positive("limit", MAX_LIMIT, DEFAULT_LIMIT);
        exchange.await(backend.read(access -> new ElementPage(access, Slice.of(key), cursor, limit)), page -> {
            exchange.connection().hold(page.heapBytes());
            exchange.respondJson(page.heapBytes(), page);
        });
    }
}
