package dev.tapekv.internal.bytes;

import dev.tapekv.TapeKvException;
import org.jspecify.annotations.Nullable;

/** The server, or a member of its cluster, is of a release that does not keep keys in order. Nothing was changed. */
public final class OrderUnsupportedException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public OrderUnsupportedException(@Nullable Throwable refusal) {
        super(
                "ranges, counts and sorted maps need a newer TapeKV: upgrade the server, or every member of its cluster",
                refusal);
    }
}
