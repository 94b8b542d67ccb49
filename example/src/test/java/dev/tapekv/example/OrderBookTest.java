package dev.tapekv.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.example.OrderBook.Order;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderBookTest {
    @Test
    void theIndexFollowsTheOrdersEmbeddedAndRemote(@TempDir Path folder) {
        try (EmbeddedStore store = EmbeddedStore.open(folder);
                RemoteStore client = RemoteStore.connect("tapekv://127.0.0.1:"
                        + store.publish(0, EmbeddedStore.NO_HTTP).port())) {
            OrderBook embedded = new OrderBook(store);
            OrderBook remote = new OrderBook(client);
            Order tea = embedded.place("c42", Instant.parse("2025-03-03T10:00:00Z"), "tea");
            Order other = remote.place("c4", Instant.parse("2025-03-04T10:00:00Z"), "jam");
            Order cups = remote.place("c42", Instant.parse("2025-03-01T10:00:00Z"), "cups");
            Order kettle = embedded.place("c42", Instant.parse("2025-03-02T10:00:00Z"), "kettle");

            assertThat(remote.newestOf("c42", 2)).containsExactly(tea, kettle);
            assertThat(remote.shipNext()).contains(tea);
            assertThat(embedded.newestOf("c42", 20)).containsExactly(kettle, cups);
            assertThat(embedded.shipNext()).contains(other);
            assertThat(remote.countOf("c4")).isZero();
            assertThat(remote.countOf("c42")).isEqualTo(2);
            assertThat(store.mapNames()).containsExactly("counters", "orders", "orders-by-customer", "shipped");
        }
    }
}
