package dev.tapekv.internal.command;

import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.metrics.Traffic;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;

/** Is told what becomes of each command, and passes it on to an operator's tools. Only the actor may use it. */
public final class Activity {
    private static final int MAX_SHOWN_ARGUMENTS = 64;
    private static final int MAX_SHOWN_BYTES = 1024;
    private static final int MAX_LOGGED_CHARS = 200;

    private final CommandTable table;
    private final Traffic traffic;
    private final CommandStats stats = new CommandStats();
    private final Monitors monitors = new Monitors();
    private final SlowLog slowLog;

    public Activity(CommandTable table, Traffic traffic, Settings settings) {
        this.table = table;
        this.traffic = traffic;
        this.slowLog = new SlowLog(settings);
    }

    public CommandStats stats() {
        return stats;
    }

    public Monitors monitors() {
        return monitors;
    }

    public SlowLog slowLog() {
        return slowLog;
    }

    /** A command has run, or has been forwarded. */
    public void called(Session session, int slot, Request request) {
        stats.calls[slot]++;
        if (!monitors.isEmpty()) {
            show(session, request);
        }
    }

    /** Likewise as a part of another, which bears its time. */
    void calledNested(Session session, Request request) {
        called(session, table.slotOf(request, 0), request);
    }

    /** For a command that was forwarded here, and so is not timed by the dispatcher. */
    public void took(Session session, Request request, long nanos) {
        stats.nanos[table.slotOf(request, 0)] += nanos;
        slowLog.offer(session, request, 0, nanos);
    }

    public void failed(Request request) {
        stats.failed[table.slotOf(request, 0)]++;
    }

    /** Monitors see it too, since a client that sends the wrong thing is what they are often looking for. */
    public void rejected(Session session, Request request) {
        int slot = table.slotOf(request, 0);
        boolean known = table.at(slot) != null;
        if (known) {
            stats.rejected[slot]++;
        }
        if (monitors.isEmpty()) {
            return;
        }
        if (known) {
            show(session, request);
        } else if (session.isAuthenticated()) { // It may be a misspelt AUTH; before that, the bare password.
            monitors.show(
                    session, List.of(ShownArguments.cut(request.arg(0), MAX_SHOWN_BYTES), ShownArguments.REDACTED));
        }
    }

    /** An error is being sent to a client. */
    public void errorReply(Session session, String line) {
        traffic.failed();
        String code = CommandStats.codeOf(line);
        stats.countError(code);
        if (code.equals("NOSCRIPT") || line.startsWith("ERR unknown subcommand 'MAINT_NOTIFICATIONS'")) {
            return; // Stock clients find out in this way what a server has, and carry on.
        }
        int quote = line.indexOf('\'');
        String kind = code.equals("ERR")
                ? line.substring(0, Math.min(quote < 0 ? line.length() : quote, MAX_LOGGED_CHARS))
                : code;
        traffic.errorLog().add(kind, () -> quoteWithoutSecrets(session, line) + recipient(session));
    }

    /** Some errors quote arguments, and a password may be among those. */
    private static String quoteWithoutSecrets(Session session, String line) {
        boolean hidesAll = !session.isAuthenticated() || line.contains("HELLO option");
        int cut = line.indexOf(hidesAll ? " '" : ", with args beginning");
        StringBuilder quoted = new StringBuilder();
        ShownArguments.quote(
                ShownArguments.cut(Slice.of(cut < 0 ? line : line.substring(0, cut)), MAX_LOGGED_CHARS), quoted);
        return quoted.toString();
    }

    private static String recipient(Session session) {
        String address = session.channel().remoteAddress();
        return (address.isEmpty() ? "" : ", sent to " + address)
                + (session.name().isEmpty() ? "" : " (" + session.name() + ")");
    }

    private void show(Session session, Request request) {
        monitors.show(session, ShownArguments.of(request, MAX_SHOWN_ARGUMENTS, MAX_SHOWN_BYTES));
    }
}
