package dev.tapekv.internal.command.session;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.pubsub.Subscriber;
import java.lang.System.Logger.Level;

/** Gives a subscribed connection a turn when messages wait for it, and closes one that cannot keep up. */
record SubscriberListener(Session session) implements Subscriber.Listener {
    @Override
    public void onMessages() {
        session.channel().resumeWith(() -> {});
    }

    @Override
    public void onOverflow(LimitExceededException reason) {
        System.getLogger(Subscriber.class.getName())
                .log(
                        Level.WARNING,
                        "Closing the subscriber at " + session.channel().remoteAddress() + ": " + reason.getMessage());
        boolean owesReply = session.parkedCount() > 0;
        session.close();
        session.channel().resumeWith(() -> {
            if (!owesReply) { // Otherwise the error would pass for that reply.
                sayWhy(reason);
            }
        });
    }

    private void sayWhy(LimitExceededException reason) {
        long start = session.reply().position();
        try {
            session.reply().error(ErrorReplies.lineFor(reason));
        } catch (LimitExceededException noRoom) {
            session.reply().truncate(start);
        }
    }
}
