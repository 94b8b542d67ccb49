package dev.tapekv.internal.feed;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.WatchEncoding;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.concurrent.CompletableFuture;

/**
 * {@code TAPE.WATCH query} is answered by one bulk string after another, each a page in the form of {@link WatchEncoding},
 * as fast as the client takes them. Only an error ends them.
 */
public final class WatchCommand {
    private final Feed feed;
    private final Subscription subscription;
    private final DeferredReply reply;

    private WatchCommand(Feed feed, Subscription subscription, DeferredReply reply) {
        this.feed = feed;
        this.subscription = subscription;
        this.reply = reply;
    }

    public static void addTo(CommandTable table, Feed feed) {
        table.add("tape.watch", 2, Access.NONE, Keys.NONE, call -> start(call, feed));
    }

    private static void start(CommandContext call, Feed feed) {
        WatchQuery query;
        try {
            query = WatchEncoding.readQuery(new ByteReader(call.arg(1).toBytes()));
        } catch (IllegalArgumentException e) {
            throw new CommandException("ERR " + e.getMessage());
        }
        DeferredReply reply = call.park();
        Subscription subscription = feed.subscribe(query);
        var unused = reply.abandoned().thenRun(subscription::close);
        new WatchCommand(feed, subscription, reply).sendNext();
    }

    private void sendNext() {
        var unused = subscription
                .next()
                .thenCompose(this::encode)
                .thenCompose(bytes -> reply.send(out -> out.bulk(bytes)))
                .whenComplete((sent, failure) -> {
                    if (failure == null) {
                        sendNext();
                    } else {
                        end(Futures.unwrap(failure));
                    }
                });
    }

    private CompletableFuture<byte[]> encode(ChangePage page) {
        return page.heapBytes() > 2 * Subscription.PAGE_BYTES
                ? CompletableFuture.supplyAsync(() -> WatchEncoding.encode(page), feed.pool())
                : CompletableFuture.completedFuture(WatchEncoding.encode(page));
    }

    /** A store that is closed here is open again soon, or on another member. */
    private void end(Throwable failure) {
        subscription.close();
        reply.fail(
                failure instanceof StoreClosedException
                        ? new StoreUnavailableException("this server's store is closed")
                        : failure);
    }
}
