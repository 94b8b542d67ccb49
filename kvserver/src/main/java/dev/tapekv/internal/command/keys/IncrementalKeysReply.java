package dev.tapekv.internal.command.keys;

import dev.tapekv.internal.command.ClientChannel;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.DeferredReply;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.log.Entry;
import java.util.function.Consumer;

/** The rest of a {@code KEYS} that is too long for one turn of the actor. Other connections are served between its slices. */
final class IncrementalKeysReply {
    private static final int PART_BYTES = 128 << 10;

    private final ServerContext server;
    private final KeySearch search;
    private final DeferredReply parked;
    private final ClientChannel channel;
    private final Entry entry = new Entry();

    IncrementalKeysReply(CommandContext call, KeySearch search) {
        this.search = search;
        server = call.server();
        channel = call.session().channel();
        parked = call.park();
        var unused = parked.abandoned().thenRun(search::discardFound);
    }

    void goOn() {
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
        try (ReadAccess store = server.store().read()) {
            search.walk(store, entry, Long.MAX_VALUE);
        } catch (RuntimeException | OutOfMemoryError | InternalError e) {
            search.discardFound();
            parked.fail(e);
            return;
        }
        if (search.isFinished()) {
            sendThenGoOn(reply -> reply.array(search.foundCount()));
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
