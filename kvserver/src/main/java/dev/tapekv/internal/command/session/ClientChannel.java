package dev.tapekv.internal.command.session;

/** What a {@link Session} needs from the connection that carries it. */
public interface ClientChannel {
    /** For commands that run without a connection, and so cannot be parked. */
    ClientChannel NONE = new ClientChannel() {
        @Override
        public void resumeWith(Runnable task) {
            throw new IllegalStateException("a command cannot be parked without a connection");
        }

        @Override
        public boolean isCongested() {
            return false;
        }

        @Override
        public String remoteAddress() {
            return "";
        }

        @Override
        public String localAddress() {
            return "";
        }
    };

    /** Runs a task on the actor, then sends what it wrote and goes on with waiting requests. Any thread may call. */
    void resumeWith(Runnable task);

    /** Whether so many replies are unsent that no more should be made for now. */
    boolean isCongested();

    /** Looks now whether the client has gone, ahead of the connection's turn. Not for use during that turn. */
    default boolean hasHungUp() {
        return false;
    }

    /** As {@code host:port}. */
    String remoteAddress();

    /** As {@code host:port}. */
    String localAddress();
}
