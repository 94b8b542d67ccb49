package dev.tapekv.internal.command.keys;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Trait.NEEDS_CONNECTION;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Finding out which keys there are. */
public final class ListingCommands {
    private static final Slice EVERY_KEY = Slice.of("*");
    private static final int DEFAULT_SCAN_COUNT = 10;
    private static final List<String> REDIS_TYPES = List.of("string", "list", "set", "zset", "hash", "stream");

    private ListingCommands() {}

    public static void addTo(CommandTable table) {
        table.add("scan", -2, READ, Keys.NONE, ListingCommands::scan);
        table.add("keys", 2, READ, Keys.NONE, ListingCommands::keys, NEEDS_CONNECTION);
        table.add("randomkey", 1, READ, Keys.NONE, ListingCommands::randomKey);
        table.add(
                "dbsize",
                1,
                READ,
                Keys.NONE,
                call -> call.reply().integer(call.reader().size()));
    }

    private static void scan(CommandContext call) {
        Request request = call.request();
        long cursor = parseCursor(request);
        long count = DEFAULT_SCAN_COUNT;
        Slice pattern = EVERY_KEY;
        boolean wantsStrings = true;
        for (int i = 2; i < request.count(); i += 2) {
            if (i + 1 == request.count()) {
                throw CommandException.syntax();
            } else if (request.is(i, "count") && request.integer(i + 1) > 0) {
                count = request.integer(i + 1);
            } else if (request.is(i, "match")) {
                pattern = request.arg(i + 1);
            } else if (request.is(i, "type")) {
                wantsStrings = namesStrings(request, i + 1);
            } else {
                throw CommandException.syntax();
            }
        }
        KeySearch search = startSearch(call, pattern, wantsStrings ? cursor : 0);
        try {
            if (wantsStrings) {
                call.spendOnQuery(search.walk(call.reader(), call.entry(), count));
            }
            call.reply().array(2);
            call.reply().bulk(Long.toString(search.cursor()));
            replyWithFound(call.reply(), search);
        } finally {
            search.discardFound();
        }
    }

    private static long parseCursor(Request request) {
        try {
            return Long.parseUnsignedLong(request.excerpt(1).stripLeading());
        } catch (NumberFormatException e) {
            throw new CommandException("ERR invalid cursor");
        }
    }

    private static boolean namesStrings(Request request, int index) {
        if (REDIS_TYPES.stream().noneMatch(type -> request.is(index, type))) {
            throw new CommandException("ERR unknown type name '" + request.excerpt(index) + "'");
        }
        return request.is(index, "string");
    }

    private static void keys(CommandContext call) {
        KeySearch search = startSearch(call, call.arg(1), 0);
        try {
            do {
                call.spendOnQuery(search.walk(call.reader(), call.entry(), Long.MAX_VALUE));
            } while (call.isInTransaction() && !search.isFinished());
            if (search.isFinished()) {
                replyWithFound(call.reply(), search);
            } else {
                new IncrementalKeysReply(call, search).goOn();
            }
        } catch (RuntimeException | Error e) {
            search.discardFound();
            throw e;
        }
    }

    private static KeySearch startSearch(CommandContext call, Slice pattern, long cursor) {
        call.spendOnQuery(Glob.workBytesToCompile(pattern));
        return new KeySearch(new Glob(pattern), cursor, call.session().quota());
    }

    private static void replyWithFound(Reply reply, KeySearch search) {
        reply.array(search.foundCount());
        search.writeFound(reply, Long.MAX_VALUE);
    }

    private static void randomKey(CommandContext call) {
        call.spendOnQuery(2 * KeySearch.SPARSE_STEP_WORK_BYTES);
        if (call.reader().sample(ThreadLocalRandom.current().nextLong(), call.entry())) {
            call.reply().bulk(call.entry().key());
        } else {
            call.reply().nil();
        }
    }
}
