package dev.tapekv.bench.watch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.Watch;
import dev.tapekv.WatchStart;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** An embedded store with watches on it. Each turn has a new store, so that all begin alike. */
public final class WatchWorker {
    enum Task {
        WRITE,
        FOLLOW_LIVE,
        FOLLOW_HISTORY
    }

    record Request(Task task, int idleWatches, int puts) {}

    static final int VALUE_BYTES = 100;
    static final int KEY_BYTES = 16;
    private static final byte[] PREFIX = "user:row".getBytes(US_ASCII);

    private WatchWorker() {}

    public static void main(String[] arguments) {
        Path folder = Path.of(arguments[0]);
        Worker.serve(Request.class, request -> {
            try (EmbeddedStore store = EmbeddedStore.open(folder)) {
                return request.task == Task.WRITE ? writeBesideIdle(store, request) : follow(store, request);
            } finally {
                Folders.delete(folder);
            }
        });
    }

    /** Their prefixes begin as the written keys do. A last write to each shows that they were alive. */
    private static Lap writeBesideIdle(EmbeddedStore store, Request request) throws Exception {
        CountDownLatch woken = new CountDownLatch(request.idleWatches);
        List<byte[]> prefixes = new ArrayList<>();
        for (int i = 0; i < request.idleWatches; i++) {
            prefixes.add(("user:" + i + ":").getBytes(US_ASCII));
            Watch watch = store.watch(prefixes.get(i), change -> woken.countDown());
            var unused = watch.ended().exceptionally(failure -> null);
        }
        Lap lap = Lap.once(() -> write(store, request.puts));
        BenchFailure.check(woken.getCount() == request.idleWatches, "an idle watch had a change");
        prefixes.forEach(prefix -> store.put(prefix, prefix));
        woken.await();
        return lap;
    }

    /** The clock stops when the listener has read the last key and value. */
    private static Lap follow(EmbeddedStore store, Request request) throws Exception {
        boolean live = request.task == Task.FOLLOW_LIVE;
        if (!live) {
            write(store, request.puts);
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        long[] next = {0};
        long startNanos = System.nanoTime();
        try (Watch watch = store.watch(PREFIX, WatchStart.after(0), change -> {
            byte[] key = change.key();
            byte[] value = change.value();
            BenchFailure.check(
                    key != null
                            && value != null
                            && ByteBuffer.wrap(key).getLong(PREFIX.length) == next[0]
                            && ByteBuffer.wrap(value).getLong(0) == next[0],
                    "a change is missing, or out of order");
            if (++next[0] == request.puts) {
                done.complete(null);
            }
        })) {
            CompletableFuture<Object> end = CompletableFuture.anyOf(done, watch.ended());
            if (live) {
                write(store, request.puts);
            }
            end.join();
            return new Lap(request.puts, System.nanoTime() - startNanos);
        }
    }

    private static long write(EmbeddedStore store, int puts) {
        ByteBuffer key = ByteBuffer.allocate(KEY_BYTES).put(PREFIX);
        ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
        for (long i = 0; i < puts; i++) {
            store.put(key.putLong(PREFIX.length, i).array(), value.putLong(0, i).array());
        }
        return puts;
    }
}
