package dev.tapekv.internal.command.keys;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.session.ClientChannel;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.function.Consumer;

/** Runs a search to its end and replies with the keys. Other connections are served between its slices. */
final class IncrementalSearch {
    private static final int PART_BYTES = 128 << 10;

    private final Store store;
    private final KeySearch search;
    private final Consumer<Reply> start;
    private final DeferredReply parked;
    private final ClientChannel channel;
    private final Entry entry = new Entry();

    /** {@code start} writes what comes before the keys, once all are found. */
    static void run(CommandContext call, KeySearch search, Consumer<Reply> start) {
        try {
            do {
                call.spendOnQuery(search.walk(call.reader(), call.entry()));
            } while (call.isInTransaction() && !search.isFinished());
            if (search.isFinished()) {
                start.accept(call.reply());
                search.writeFound(call.reply(), Long.MAX_VALUE);
            } else {
                new IncrementalSearch(call, search, start).goOn();
            }
        } catch (RuntimeException | Error e) {
            search.discardFound();
            throw e;
        }
    }

    private IncrementalSearch(CommandContext call, KeySearch search, Consumer<Reply> start) {
        this.search = search;
        this.start = start;
        store = call.server().store();
        channel = call.session().channel();
        parked = call.park();
        var unused = parked.abandoned().thenRun(search::discardFound);
    }

    private void goOn() {
        channel.resumeWith(() -> {
            if (parked.abandoned().isDone()) {
                return;
            }
            if (search.isFinished()) {
                sendPart();
            } else {
                walkSlice();
            }
        });
    }

    private void walkSlice() {
        try (ReadAccess access = store.read()) {
            search.walk(access, entry);
        } catch (DataNotReadyException e) {
            var unused = e.ready().thenRun(this::goOn);
            return;
        } catch (RuntimeException | OutOfMemoryError | InternalError e) {
            search.discardFound();
            parked.fail(e);
            return;
        }
        if (search.isFinished()) {
            sendThenGoOn(start);
        } else {
            goOn();
        }
    }

    private void sendPart() {
        if (search.foundCount() == 0) {
            parked.finish(nothingMore -> {});
        } else {
            sendThenGoOn(reply -> search.writeFound(reply, PART_BYTES));
        }
    }

    private void sendThenGoOn(Consumer<Reply> part) {
        var unused = parked.send(part).thenRun(this::goOn);
    }
}
