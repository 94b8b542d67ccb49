package dev.tapekv.internal.command.session;

import dev.tapekv.internal.protocol.Reply;
import java.util.function.Consumer;

/** A command such as {@code BLPOP} that is waiting, as its session sees it. */
public interface BlockedCommand {
    /** Ends the wait with this reply, unless an attempt that is under way finds something. */
    void end(Consumer<Reply> reply);

    /** Ends the wait without a reply. */
    void release();
}
