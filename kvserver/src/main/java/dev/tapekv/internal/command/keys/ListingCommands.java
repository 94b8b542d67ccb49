package dev.tapekv.internal.command.keys;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Trait.NEEDS_CONNECTION;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finding out which keys there are. */
public final class ListingCommands {
    private static final Slice EVERY_KEY = Slice.of("*");
    private static final int DEFAULT_SCAN_COUNT = 10;

    /** In a cursor: the scan has passed a damaged record. The keys that can be read come first, and then the error. */
    private static final long MET_DAMAGE = 1L << 52;

    private static final long MAX_ORDER_WAIT_MILLIS = 1000;

    private ListingCommands() {}

    public static void addTo(CommandTable table) {
        table.add("scan", -2, READ, Keys.NONE, ListingCommands::scan);
        table.add("keys", 2, READ, Keys.NONE, ListingCommands::keys, NEEDS_CONNECTION);
        table.add("randomkey", 1, READ, Keys.NONE, ListingCommands::randomKey, NEEDS_CONNECTION);
        table.add(
                "dbsize",
                1,
                READ,
                Keys.NONE,
                call -> call.reply().integer(call.reader().size(call.database())));
    }

    private static void scan(CommandContext call) {
        Request request = call.request();
        long cursor = parseCursor(request);
        long count = DEFAULT_SCAN_COUNT;
        Slice pattern = EVERY_KEY;
        ValueType type = null;
        for (int i = 2; i < request.count(); i += 2) {
            if (i + 1 == request.count()) {
                throw CommandException.syntax();
            } else if (request.is(i, "count") && request.integer(i + 1) > 0) {
                count = request.integer(i + 1);
            } else if (request.is(i, "match")) {
                pattern = request.arg(i + 1);
            } else if (request.is(i, "type")) {
                type = typeNamed(request, i + 1);
            } else {
                throw CommandException.syntax();
            }
        }
        if (cursor == MET_DAMAGE) {
            throw KeySearch.damage();
        }
        KeySearch search = startSearch(call, pattern, false);
        try {
            scan(call, search, cursor, count, type);
        } finally {
            search.discardFound();
        }
    }

    private static void scan(CommandContext call, KeySearch search, long cursor, long count, @Nullable ValueType type) {
        CompletableFuture<Void> orderReady = null;
        boolean found = false;
        try {
            found = search.pageInRange(call.reader(), cursor, count);
        } catch (DataNotReadyException e) {
            orderReady = e.ready();
        }
        if (!found) {
            search.page(call.reader(), call.entry(), cursor, count);
        }
        if (type != null) {
            search.retain(key -> holds(call, key, type));
        }
        call.spendOnQuery(search.workBytes());
        long next = search.cursor() | (search.metDamage() ? MET_DAMAGE : cursor & MET_DAMAGE);
        if (orderReady == null || search.foundCount() > 0 || next == 0 || call.isInTransaction()) {
            replyWithPage(call.reply(), search, next);
            return;
        }
        // The tree will save most of the calls to come, but waiting for all of it could outlast the client's patience.
        DeferredReply parked = call.park();
        var unused = orderReady
                .copy()
                .completeOnTimeout(null, MAX_ORDER_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .thenRun(() -> parked.finish(reply -> replyWithPage(reply, search, next)));
    }

    private static void replyWithPage(Reply reply, KeySearch search, long nextCursor) {
        reply.array(2);
        reply.bulk(Long.toString(nextCursor));
        reply.array(search.foundCount());
        search.writeFound(reply, Long.MAX_VALUE);
    }

    private static long parseCursor(Request request) {
        try {
            return Long.parseUnsignedLong(request.excerpt(1).stripLeading());
        } catch (NumberFormatException e) {
            throw new CommandException("ERR invalid cursor");
        }
    }

    private static ValueType typeNamed(Request request, int index) {
        return Arrays.stream(ValueType.values())
                .filter(type -> request.is(index, type.redisName()))
                .findAny()
                .orElseThrow(() -> new CommandException("ERR unknown type name '" + request.excerpt(index) + "'"));
    }

    /** A damaged key may hold any type. */
    private static boolean holds(CommandContext call, Slice key, ValueType type) {
        try {
            return call.reader().getUnchecked(key, call.entry()) && call.entry().type() == type;
        } catch (DamagedDataException e) {
            return true;
        }
    }

    private static void keys(CommandContext call) {
        KeySearch search = startSearch(call, call.arg(1), false);
        IncrementalSearch.run(call, search, reply -> reply.array(search.foundCount()));
    }

    private static KeySearch startSearch(CommandContext call, Slice pattern, boolean stopsAtFirst) {
        call.spendOnQuery(Glob.workBytesToCompile(pattern));
        return new KeySearch(call.database(), new Glob(pattern), call.session().quota(), stopsAtFirst);
    }

    private static void randomKey(CommandContext call) {
        call.spendOnQuery(2 * KeySearch.SPARSE_STEP_WORK_BYTES);
        if (call.reader().sample(call.database(), ThreadLocalRandom.current().nextLong(), call.entry())) {
            call.reply().bulk(call.entry().key());
            return;
        }
        // Nearly every key has expired and is yet to be swept, or there is none.
        KeySearch search = startSearch(call, EVERY_KEY, true);
        IncrementalSearch.run(call, search, reply -> {
            if (search.foundCount() == 0) {
                reply.nil();
            }
        });
    }
}
