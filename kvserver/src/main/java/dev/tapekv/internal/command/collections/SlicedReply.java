package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.session.ClientChannel;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.WatchedKey;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.types.collection.RankRange;

/**
 * Makes a long listing of one collection in slices, between which other connections are served. The reply must show one moment,
 * so none of it is sent before all is made. If the collection changes meanwhile, the reply is made again in one go.
 */
public final class SlicedReply {
    /** About five milliseconds. */
    static final int MAX_UNSLICED_ELEMENTS = 16 << 10;

    private static final int FIRST_SLICE_ELEMENTS = 256;
    private static final long SLICE_WORK_BYTES = 1 << 20;

    /** A handler whose only key is its first argument. It opens that key anew in each call. */
    @FunctionalInterface
    public interface Lister {
        /** Writes the elements that the window picks. Before the first of all, it writes the reply's length. */
        void list(CommandContext call, Window window);
    }

    /** Picks some of a reply's elements. */
    @FunctionalInterface
    public interface Window {
        Window ALL = elements -> new RankRange(0, elements);

        RankRange within(long elements);
    }

    private final Lister lister;
    private final Store store;
    private final ClientChannel channel;
    private final RespReply reply;
    private final CommandContext context;
    private final Command slice;
    private final Request request;
    private final MemoryQuota quota;
    private final long requestBytes;
    private final DeferredReply parked;
    private long version;
    private long written;
    private long sliceElements = FIRST_SLICE_ELEMENTS;
    private long elements;

    static void run(CommandContext call, Lister lister) {
        if (!call.mayPark()) {
            lister.list(call, Window.ALL);
            return;
        }
        long start = call.reply().position();
        boolean[] isLong = {false};
        lister.list(call, elements -> {
            isLong[0] = elements > MAX_UNSLICED_ELEMENTS;
            return isLong[0] ? RankRange.EMPTY : Window.ALL.within(elements);
        });
        if (isLong[0]) {
            call.reply().truncate(start);
            new SlicedReply(call, lister).goOn();
        }
    }

    private SlicedReply(CommandContext call, Lister lister) {
        this.lister = lister;
        store = call.server().store();
        channel = call.session().channel();
        reply = call.session().reply().draft();
        context = CommandContext.withoutServer(call.session(), reply);
        Command whole = call.command();
        slice = new Command(
                whole.name(), whole.arity(), whole.access(), whole.keys(), this::writeSlice, whole.traits());
        quota = call.session().quota();
        requestBytes = call.request().heapBytes();
        request = call.request().copy();
        quota.reserve(requestBytes);
        parked = call.park();
        var unused = parked.abandoned().thenRun(reply.output()::discard);
    }

    private void goOn() {
        channel.resumeWith(this::step);
    }

    private void step() {
        if (parked.abandoned().isDone()) {
            return;
        }
        try (ReadAccess access = store.read()) {
            access.waiting(() -> {
                context.read(access, slice, request);
                return written;
            });
        } catch (DataNotReadyException e) {
            var unused = e.ready().thenRun(this::goOn);
            return;
        } catch (RuntimeException | OutOfMemoryError | InternalError e) {
            reply.output().discard();
            quota.release(requestBytes);
            parked.fail(e);
            return;
        }
        if (written < elements) {
            goOn();
        } else {
            quota.release(requestBytes);
            parked.finish(target -> target.output().takeOver(reply.output()));
        }
    }

    private void writeSlice(CommandContext call) {
        call.keys().stopTime();
        long found = WatchedKey.versionOf(call.arg(1), call.keys());
        if (written > 0 && found != version) {
            reply.truncate(0);
            written = 0;
            sliceElements = Long.MAX_VALUE;
        }
        version = found;
        long start = reply.position();
        elements = 0;
        try {
            lister.list(call, this::nextSlice);
        } catch (DataNotReadyException triedAgain) {
            reply.truncate(start);
            throw triedAgain;
        }
        long count = nextSlice(elements).count();
        written += count;
        sliceElements = 1 + count * SLICE_WORK_BYTES / (1 + call.keys().work().spentBytes());
    }

    private RankRange nextSlice(long total) {
        elements = total;
        return Window.ALL.within(total).limit(written, sliceElements);
    }
}
