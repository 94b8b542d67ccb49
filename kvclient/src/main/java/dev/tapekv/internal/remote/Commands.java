package dev.tapekv.internal.remote;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline of Redis commands, for one thread. Whoever sends many before receiving must bound how many. */
public interface Commands {
    void send(List<byte[]> command) throws IOException;

    /** The next reply: a byte array, a String for a status, a Long, a List of these, an {@link ErrorReply}, or null. */
    @Nullable
    Object receive() throws IOException;
}
