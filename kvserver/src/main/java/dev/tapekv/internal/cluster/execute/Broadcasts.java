package dev.tapekv.internal.cluster.execute;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages that ride in the log from a write on the leader to every member. Only the actor may use it. */
public final class Broadcasts {
    private final List<Consumer<byte[]>> listeners = new CopyOnWriteArrayList<>();
    private @Nullable List<byte[]> gathered;

    /** Any thread may call. */
    public void listen(Consumer<byte[]> listener) {
        listeners.add(listener);
    }

    /** What is sent from now on goes to {@code target}. */
    public void gatherIn(@Nullable List<byte[]> target) {
        gathered = target;
    }

    public void send(byte[] message) {
        if (gathered == null) {
            throw new IllegalStateException("only a write that the leader executes can broadcast");
        }
        gathered.add(message);
    }

    public void deliver(byte[] message) {
        for (Consumer<byte[]> listener : listeners) {
            try {
                listener.accept(message);
            } catch (RuntimeException | OutOfMemoryError e) { // The entry is applied all the same.
                System.getLogger(Broadcasts.class.getName()).log(System.Logger.Level.ERROR, "A message was lost", e);
            }
        }
    }
}
