package dev.tapekv.internal.command;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Which command gave out which versions, which the log does not say. It is kept only while it is switched on, and only until
 * it is asked for. Only the actor may use it.
 */
public final class RecentWrites {
    private static final int MAX_KEPT = 1 << 16;

    private record Write(long afterVersion, long lastVersion, String command) {}

    private final ArrayDeque<Write> writes = new ArrayDeque<>();
    private boolean on;

    public void switchOn(boolean wanted) {
        on = wanted;
        writes.clear();
    }

    boolean isOn() {
        return on;
    }

    /** A transaction or a script comes after its commands, and leaves them as they are. */
    void note(long afterVersion, long lastVersion, String command) {
        if (lastVersion > afterVersion && (writes.isEmpty() || writes.getLast().lastVersion <= afterVersion)) {
            if (writes.size() == MAX_KEPT) {
                writes.removeFirst();
            }
            writes.add(new Write(afterVersion, lastVersion, command));
        }
    }

    /** Before a command. A leader gives out again the versions of writes that did not commit. */
    void forgetAfter(long version) {
        while (!writes.isEmpty() && writes.getLast().lastVersion > version) {
            writes.removeLast();
        }
    }

    /** Forgets all that came before the version. Null if no command that ran here is known to have made it. */
    public @Nullable String commandOf(long version) {
        while (!writes.isEmpty() && writes.getFirst().lastVersion < version) {
            writes.removeFirst();
        }
        return writes.isEmpty() || writes.getFirst().afterVersion >= version ? null : writes.getFirst().command;
    }
}
