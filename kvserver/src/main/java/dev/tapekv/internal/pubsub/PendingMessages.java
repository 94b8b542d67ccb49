package dev.tapekv.internal.pubsub;

import dev.tapekv.internal.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What the running command has published, held back until it is known not to be undone. */
public final class PendingMessages {
    private final MemoryBudget budget;
    private final List<Message> messages = new ArrayList<>();

    public PendingMessages(MemoryBudget budget) {
        this.budget = budget;
    }

    public void add(Message message) {
        if (!budget.tryReserve(message.heapBytes())) {
            throw budget.exceeded();
        }
        messages.add(message);
    }

    public int count() {
        return messages.size();
    }

    /** Forgets all but the first {@code count}. */
    public void truncate(int count) {
        while (messages.size() > count) {
            budget.release(messages.remove(messages.size() - 1).heapBytes());
        }
    }

    /** Hands all of them over, oldest first. */
    public void drainTo(Consumer<Message> receiver) {
        List<Message> drained = List.copyOf(messages);
        truncate(0);
        drained.forEach(receiver);
    }
}
