package dev.tapekv.internal.command.dispatch;

import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.KeyWatch;
import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The clients that wait for one key, in order of arrival. Writers on any thread signal it; all else is the actor's. */
final class WaitQueue {
    record Name(int space, ByteBuffer bytes) {
        static Name of(Slice key) {
            return new Name(key.space(), ByteBuffer.wrap(key.toBytes()));
        }
    }

    /** A client's place in one queue. */
    static final class Place {
        final WaitQueue queue;
        final BlockedClient client;
        final int keyIndex;
        private long changesSeen;

        private Place(WaitQueue queue, BlockedClient client, int keyIndex) {
            this.queue = queue;
            this.client = client;
            this.keyIndex = keyIndex;
            noteAttempt();
        }

        void noteAttempt() {
            changesSeen = queue.changes.get();
        }

        boolean hasChangedSinceAttempt() {
            return changesSeen != queue.changes.get();
        }
    }

    final Name name;
    final Slice key;
    final KeyWatch watch;

    /** Whether it is among those that {@link BlockedClients} is about to serve. */
    final AtomicBoolean ready = new AtomicBoolean();

    /** Attempts that this key has prompted, and whose replies have yet to come from a cluster's leader. */
    int attemptsUnderWay;

    private final TreeMap<Long, Place> places = new TreeMap<>();
    private final AtomicLong changes = new AtomicLong();
    private int endingWithKey;

    /** Call it with an access open. */
    WaitQueue(Name name, Store store, Consumer<WaitQueue> onChange) {
        this.name = name;
        key = Slice.of(name.bytes().array()).inSpace(name.space());
        watch = store.watch(key);
        watch.onChange(() -> {
            changes.incrementAndGet();
            onChange.accept(this);
        });
    }

    /** Returns null if the client has named this key before. */
    @Nullable
    Place add(BlockedClient client, int keyIndex) {
        Place place = new Place(this, client, keyIndex);
        if (places.putIfAbsent(client.arrival, place) != null) {
            return null;
        }
        endingWithKey += client.wait.endsWithKey() ? 1 : 0;
        return place;
    }

    void remove(BlockedClient client) {
        places.remove(client.arrival);
        endingWithKey -= client.wait.endsWithKey() ? 1 : 0;
    }

    boolean isEmpty() {
        return places.isEmpty();
    }

    boolean anyEndsWithKey() {
        return endingWithKey > 0;
    }

    /** The first place, or the one after another, which may have left. */
    @Nullable
    Place after(@Nullable Place previous) {
        Map.Entry<Long, Place> next =
                previous == null ? places.firstEntry() : places.higherEntry(previous.client.arrival);
        return next == null ? null : next.getValue();
    }
}
