package dev.tapekv.example;

import static java.util.Objects.requireNonNull;

import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreMap;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Open orders by their number, and an index of them by customer and time. Each change is a transaction, so the two always
 * agree, whoever else uses the store. It works the same on an embedded store, a server and a cluster.
 */
public final class OrderBook {
    public record Order(long id, String customer, Instant placed, String item) {}

    /** Sorts by its components in turn, so that one customer's orders lie together, oldest first. */
    public record CustomerKey(String customer, Instant placed, long id) {
        static CustomerKey of(Order order) {
            return new CustomerKey(order.customer(), order.placed(), order.id());
        }
    }

    private final KeyValueStore store;
    private final SortedStoreMap<Long, Order> orders;
    private final SortedStoreMap<CustomerKey, Long> idsByCustomer;
    private final StoreMap<Long, Order> shipped;
    private final StoreMap<String, Long> counters;

    public OrderBook(KeyValueStore store) {
        this.store = store;
        orders = store.sortedMap("orders", OrderedCodecs.longs(), Codecs.json(Order.class));
        idsByCustomer = store.sortedMap("orders-by-customer", OrderedCodecs.record(CustomerKey.class), Codecs.longs());
        shipped = store.map("shipped", Codecs.longs(), Codecs.json(Order.class));
        counters = store.map("counters", Codecs.string(), Codecs.longs());
    }

    public static void main(String[] arguments) {
        try (KeyValueStore store = EmbeddedStore.open(Path.of(arguments.length > 0 ? arguments[0] : "data"))) {
            OrderBook book = new OrderBook(store);
            for (String item : List.of("tea", "cups", "kettle")) {
                book.place("c42", Instant.now(), item);
            }
            System.out.println("shipped " + book.shipNext().orElseThrow());
            System.out.println(
                    "c42 has " + book.countOf("c42") + " open orders; the newest: " + book.newestOf("c42", 2));
        }
    }

    public Order place(String customer, Instant placed, String item) {
        // Outside the transaction, where every two orders would conflict over it.
        long id = requireNonNull(counters.merge("orders", 1L, Long::sum));
        Order order = new Order(id, customer, placed, item);
        return store.transaction(tx -> {
            tx.of(orders).set(id, order);
            tx.of(idsByCustomer).set(CustomerKey.of(order), id);
            return order;
        });
    }

    /** A customer's open orders, newest first. It takes as long among millions of orders as among a few. */
    public List<Order> newestOf(String customer, int limit) {
        return store.transaction(tx -> {
            List<Long> ids = tx.of(idsByCustomer).startingWith(customer).descendingMap().values().stream()
                    .limit(limit)
                    .toList();
            return List.copyOf(tx.of(orders).getAll(ids).values());
        });
    }

    public int countOf(String customer) {
        return idsByCustomer.startingWith(customer).size();
    }

    /** Moves the open order with the lowest number to those shipped. */
    public Optional<Order> shipNext() {
        return store.transaction(tx -> {
            Map.Entry<Long, Order> next = tx.of(orders).pollFirstEntry();
            if (next == null) {
                return Optional.empty();
            }
            Order order = next.getValue();
            tx.of(idsByCustomer).delete(CustomerKey.of(order));
            tx.of(shipped).set(order.id(), order);
            return Optional.of(order);
        });
    }
}
