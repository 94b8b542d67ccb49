package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.feed.Subscription;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonPrinter;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.StreamedBody;
import dev.tapekv.internal.json.JsonChange;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.RawChange;
import java.io.IOException;
import java.util.List;

/** A watch's pages as server-sent events. The next page is asked for only when the client has taken the last. */
final class EventStream {
    private final HttpExchange exchange;
    private final Subscription subscription;
    private final StreamedBody body;
    private long lastId = ChangePage.NO_VERSION;

    EventStream(HttpExchange exchange, Subscription subscription) {
        this.exchange = exchange;
        this.subscription = subscription;
        this.body = new StreamedBody(exchange);
    }

    /** A client that reconnects during the contents has no id to show, and is sent them all again. So a clear comes first. */
    void begin(ChangePage first, boolean withContents) {
        send(withContents ? new ChangePage(List.of(RawChange.START_OVER), ChangePage.NO_VERSION, false) : first);
    }

    private void send(ChangePage page) {
        JsonPrinter events = json -> write(json, page);
        long bytes = page.heapBytes();
        exchange.compute(bytes, events::length, length -> {
            try {
                exchange.connection().hold(length);
            } catch (Problem noMemory) {
                end(noMemory);
                return;
            }
            exchange.compute(bytes, () -> events.toBytes(length), text -> {
                List<RawChange> changes = page.changes();
                lastId = changes.isEmpty() || !page.isResumable()
                        ? page.version()
                        : changes.get(changes.size() - 1).version();
                body.send(text, this::sendNext);
            });
        });
    }

    private void sendNext() {
        exchange.await(
                subscription
                        .next()
                        .<Runnable>handle(
                                (page, failure) -> failure == null ? () -> send(page) : () -> end(Problem.of(failure))),
                Runnable::run);
    }

    private void write(JsonGenerator json, ChangePage page) throws IOException {
        json.setRootValueSeparator(null);
        for (RawChange change : page.changes()) {
            if (page.isResumable()) {
                json.writeRaw("id: " + change.version() + "\n");
            }
            json.writeRaw("event: " + JsonChange.event(change) + "\ndata: ");
            json.writeStartObject();
            JsonChange.writeFields(json, change);
            json.writeEndObject();
            json.writeRaw("\n\n");
        }
        if (page.changes().isEmpty()) {
            // An id without data is no event, but a browser resumes from it. The comment finds out a dead connection.
            json.writeRaw(page.version() == lastId ? ":\n\n" : "id: " + page.version() + "\n\n");
        }
    }

    private void end(Problem problem) {
        subscription.close();
        String event = "event: error\ndata: " + new String(problem.toJson(), UTF_8) + "\n";
        body.send(event.getBytes(UTF_8), exchange.undertow()::endExchange);
    }
}
