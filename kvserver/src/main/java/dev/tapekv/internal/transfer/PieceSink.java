package dev.tapekv.internal.transfer;

import dev.tapekv.internal.json.Piece;
import java.io.IOException;

/** Where pieces go, each key's together and in order. */
public interface PieceSink {
    void accept(Piece piece) throws IOException;

    /** Told of keys that are left out. */
    interface Skips {
        void skipped(int database, byte[] key, String why);
    }
}
