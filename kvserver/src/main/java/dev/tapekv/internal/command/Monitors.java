package dev.tapekv.internal.command;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.command.session.Session;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The connections that have sent {@code MONITOR}. One that reads too slowly misses lines, and is told how many. Only the
 * actor may use it.
 */
public final class Monitors {
    /** What a monitor may be sent in one turn. The lines are shared, so this is also about what all of them hold. */
    private static final int MAX_WAITING_BYTES = 1 << 20;

    private final List<Monitor> monitors = new ArrayList<>();

    public void add(Session session) {
        if (!contains(session)) {
            monitors.add(new Monitor(session));
        }
    }

    public void remove(Session session) {
        monitors.removeIf(monitor -> monitor.session == session);
    }

    public boolean contains(Session session) {
        return monitors.stream().anyMatch(monitor -> monitor.session == session);
    }

    public boolean isEmpty() {
        return monitors.isEmpty();
    }

    void show(Session sender, List<String> arguments) {
        monitors.removeIf(monitor -> monitor.session.isEnding());
        String address = sender.channel().remoteAddress();
        String line = line(sender.database(), address.isEmpty() ? "cluster" : address, arguments);
        for (Monitor monitor : monitors) {
            if (monitor.session != sender) {
                monitor.offer(line);
            }
        }
    }

    private static String line(int database, String source, List<String> arguments) {
        Instant now = Instant.now();
        StringBuilder line = new StringBuilder().append(now.getEpochSecond()).append('.');
        line.append(Integer.toString(1_000_000 + now.getNano() / 1000), 1, 7);
        line.append(" [").append(database).append(' ').append(source).append(']');
        arguments.forEach(argument -> ShownArguments.quote(argument, line.append(' ')));
        return line.toString();
    }

    private final class Monitor {
        private final Session session;
        private final List<String> waiting = new ArrayList<>();
        private int waitingBytes;
        private long missed;
        private boolean scheduled;

        Monitor(Session session) {
            this.session = session;
        }

        /** Writing takes memory, which may close another connection, so it is not done in the middle of one's command. */
        void offer(String line) {
            if (waitingBytes < MAX_WAITING_BYTES && !session.channel().isCongested()) {
                waiting.add(line);
                waitingBytes += line.length();
                schedule();
            } else {
                missed++;
            }
        }

        private void schedule() {
            if (!scheduled) {
                scheduled = true;
                session.channel().resumeWith(this::write);
            }
        }

        private void write() {
            if (session.parkedCount() > 0) { // A reply may be half written.
                missed += waiting.size();
            } else if (!session.isEnding() && monitors.contains(this)) {
                writeWaiting();
            }
            waiting.clear();
            waitingBytes = 0;
            scheduled = false;
        }

        private void writeWaiting() {
            long start = session.reply().position();
            try {
                waiting.forEach(session.reply()::simple);
                if (missed > 0) {
                    session.reply().simple(line(0, "tapekv", List.of("(" + missed + " commands were not shown)")));
                    missed = 0;
                }
            } catch (LimitExceededException | OutOfMemoryError e) {
                session.reply().truncate(start);
                missed += waiting.size();
            }
        }
    }
}
