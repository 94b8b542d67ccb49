package dev.tapekv.internal.remote;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link Commands} over a connection of their own, to TapeKV or to any server that speaks RESP2. It never retries. */
public final class CommandSocket implements Commands, AutoCloseable {
    private final Wire wire;
    private boolean unsent;

    /** @param timeout how long the server may be silent */
    public CommandSocket(
            List<Address> addresses, String user, byte @Nullable [] password, @Nullable Path tlsCa, Duration timeout)
            throws IOException {
        wire = ServerConnection.dialAny(new Dialer(addresses, password, tlsCa, timeout).as(user));
        wire.setReadTimeout(timeout);
    }

    @Override
    public void send(List<byte[]> command) throws IOException {
        wire.out.write(command.toArray(new byte[0][]));
        unsent = true;
    }

    @Override
    public @Nullable Object receive() throws IOException {
        if (unsent) {
            unsent = false;
            wire.out.flush();
        }
        return wire.in.read();
    }

    @Override
    public void close() {
        wire.abort("closed");
    }
}
