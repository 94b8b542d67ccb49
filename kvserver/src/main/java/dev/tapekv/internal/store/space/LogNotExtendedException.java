package dev.tapekv.internal.store.space;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.DiskErrors;
import java.io.IOException;

/** The log could not grow, though the disk has room. The write changed nothing, and the next one tries again. */
public final class LogNotExtendedException extends TapeKvException {
    private static final long serialVersionUID = 1;

    LogNotExtendedException(IOException cause) {
        super("the log cannot grow (" + DiskErrors.explain(cause) + "); writes resume once that has passed", cause);
    }
}
