package dev.tapekv.internal.http.routes;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Gathers what one IO thread reads in one pass over its sockets, so that it can go to the actor as one message. Waking
 * the actor costs more than a lookup does. It never waits for more: a lone request goes on at once.
 */
final class TurnBatch<T> {
    private static final int MAX_ITEMS = 64;

    private final Executor ioThread;
    private final Consumer<List<T>> receiver;
    private List<T> items = new ArrayList<>();

    TurnBatch(Executor ioThread, Consumer<List<T>> receiver) {
        this.ioThread = ioThread;
        this.receiver = receiver;
    }

    void add(T item) {
        if (items.isEmpty()) {
            ioThread.execute(this::handOver); // Tasks run once every socket that was ready has been read.
        }
        items.add(item);
        if (items.size() == MAX_ITEMS) {
            handOver();
        }
    }

    private void handOver() {
        List<T> gathered = items;
        if (!gathered.isEmpty()) {
            items = new ArrayList<>();
            receiver.accept(gathered);
        }
    }
}
