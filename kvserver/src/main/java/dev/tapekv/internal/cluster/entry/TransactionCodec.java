package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.command.Transaction;
import dev.tapekv.internal.command.session.WatchedKey;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * A transaction as it travels: an {@code EXEC} with arguments, which no client can send.
 *
 * <pre>EXEC watchCount (key version)... (argumentCount argument...)...</pre>
 *
 * The version of a key outside database 0 is followed by {@code @} and the database.
 */
public final class TransactionCodec {
    private TransactionCodec() {}

    public static Request pack(Transaction transaction) {
        List<Slice> arguments = new ArrayList<>(
                List.of(Slice.of("exec"), decimal(transaction.watches().size())));
        for (WatchedKey watch : transaction.watches()) {
            arguments.add(watch.key());
            int database = watch.key().space();
            arguments.add(Slice.of(watch.version() + (database == 0 ? "" : "@" + database)));
        }
        for (Request request : transaction.requests()) {
            arguments.add(decimal(request.count()));
            for (int i = 0; i < request.count(); i++) {
                arguments.add(request.arg(i));
            }
        }
        return Request.ofSlices(arguments);
    }

    /** The result shares the request's buffer. */
    public static Transaction unpack(Request packed) {
        List<WatchedKey> watches = new ArrayList<>();
        int index = 2;
        for (long left = packed.integer(1); left > 0; left--, index += 2) {
            String[] words = packed.arg(index + 1).toString().split("@", 2);
            int database = words.length == 1 ? 0 : Integer.parseInt(words[1]);
            watches.add(new WatchedKey(packed.arg(index).copy().inSpace(database), Long.parseLong(words[0])));
        }
        List<Request> requests = new ArrayList<>();
        while (index < packed.count()) {
            int argumentCount = (int) packed.integer(index);
            requests.add(packed.part(index + 1, argumentCount));
            index += 1 + argumentCount;
        }
        return new Transaction(watches, requests);
    }

    private static Slice decimal(long number) {
        return Slice.of(Long.toString(number));
    }
}
