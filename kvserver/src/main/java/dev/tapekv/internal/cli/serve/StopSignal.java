package dev.tapekv.internal.cli.serve;

import dev.tapekv.TapeKvException;
import java.util.concurrent.CompletableFuture;

/** Turns SIGTERM and Ctrl-C into a return from {@link #awaitOr}, so that the main thread closes what it opened. */
final class StopSignal {
    private final CompletableFuture<Void> requested = new CompletableFuture<>();
    private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();

    /** From now on the JVM waits for {@link #exitWith}. */
    void listen() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown, "tapekv-stop"));
    }

    /** Returns after a signal, or throws once {@code failure} tells why the server cannot go on. */
    void awaitOr(CompletableFuture<String> failure) {
        CompletableFuture.anyOf(requested, failure).join();
        if (failure.isDone()) {
            throw new TapeKvException(failure.join());
        }
    }

    void exitWith(int status) {
        exitStatus.complete(status);
    }

    private void onShutdown() {
        requested.complete(null);
        // Without a halt the status would be 143 or 130, which service managers take for a failure.
        Runtime.getRuntime().halt(exitStatus.join());
    }
}
