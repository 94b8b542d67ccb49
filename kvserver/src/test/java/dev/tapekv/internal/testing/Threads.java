package dev.tapekv.internal.testing;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs work on several threads at once. */
public final class Threads {
    private Threads() {}

    /** Returns each thread's result, once all have ended. */
    public static <T> List<T> run(int count, IntFunction<T> work) {
        List<CompletableFuture<T>> threads = IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> work.apply(i), task -> new Thread(task).start()))
                .toList();
        CompletableFuture.allOf(threads.toArray(CompletableFuture<?>[]::new)).join();
        return threads.stream().map(CompletableFuture::join).toList();
    }
}
