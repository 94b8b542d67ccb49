package dev.tapekv.internal.http.routes;

import dev.tapekv.KeyRange;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.feed.Subscription;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.watch.WatchQuery;
import dev.tapekv.internal.watch.WatchQuery.Values;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.util.List;
import java.util.Objects;

/** {@code GET /watch}: what is asked for, and the head of the answer. The rest is an {@link EventStream}. */
record WatchRoute(Feed feed) {
    private static final List<String> PARAMETERS = List.of("prefix", "after", "contents", "values");
    private static final HttpString LAST_EVENT_ID = new HttpString("Last-Event-ID");
    private static final HttpString PROXY_BUFFERING = new HttpString("X-Accel-Buffering");

    void get(HttpExchange exchange) {
        Query query = Query.of(exchange, PARAMETERS);
        byte[] prefix = Objects.requireNonNullElse(query.bytes("prefix"), new byte[0]);
        Limits.checkKey(prefix.length);
        Values values = query.text("values") == null || query.flag("values") ? Values.WHERE_KNOWN : Values.NONE;
        WatchStart start = startOf(exchange, query);
        Subscription subscription = feed.subscribe(new WatchQuery(KeyRange.startingWith(prefix), start, values));
        exchange.own(subscription);
        exchange.await(subscription.next(), first -> {
            exchange.setHeader(Headers.CONTENT_TYPE, "text/event-stream");
            exchange.setHeader(PROXY_BUFFERING, "no");
            if (exchange.method().equals(Methods.HEAD)) {
                exchange.respond(200);
            } else {
                new EventStream(exchange, subscription).begin(first, start.includesContents());
            }
        });
    }

    /** A browser that reconnects sends the same URL, and so the header must win. */
    private static WatchStart startOf(HttpExchange exchange, Query query) {
        String after = query.text("after");
        boolean contents = query.flag("contents");
        if (after != null && contents) {
            throw new Problem(400, "give after or contents=true, not both");
        }
        WatchStart inUrl = after != null ? after("after", after) : contents ? WatchStart.contents() : WatchStart.now();
        String lastEventId = exchange.header(LAST_EVENT_ID);
        return lastEventId == null || lastEventId.isEmpty() ? inUrl : after(LAST_EVENT_ID.toString(), lastEventId);
    }

    private static WatchStart after(String name, String text) {
        try {
            return WatchStart.after(Long.parseLong(text));
        } catch (IllegalArgumentException e) {
            throw new Problem(400, name + " must be a version, such as an event's id, not " + Json.quote(text));
        }
    }
}
