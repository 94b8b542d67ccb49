package dev.tapekv.internal.store.checkpoint;

import java.io.IOException;

/** A checkpoint is torn or has decayed. */
public final class DamagedCheckpointException extends IOException {
    private static final long serialVersionUID = 1;

    private final long offset;

    DamagedCheckpointException(long offset) {
        super("it fails its checksum at offset " + offset);
        this.offset = offset;
    }

    public long offset() {
        return offset;
    }
}
