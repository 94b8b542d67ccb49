package dev.tapekv.internal.http.exchange;

import org.xnio.conduits.AbstractStreamSourceConduit;
import org.xnio.conduits.ConduitStreamSourceChannel;
import org.xnio.conduits.ReadReadyHandler;
import org.xnio.conduits.StreamSourceConduit;

/**
 * Keeps a socket in the selector while its reads are suspended, until bytes really come. Undertow suspends and resumes
 * around every request, which would cost two system calls whenever the answer comes from another thread.
 */
final class LazySuspension extends AbstractStreamSourceConduit<StreamSourceConduit> implements ReadReadyHandler {
    private ReadReadyHandler handler;
    private boolean resumed;

    private LazySuspension(ConduitStreamSourceChannel socket) {
        super(socket.getConduit());
        handler = new ChannelListenerHandler<>(socket);
    }

    static void install(ConduitStreamSourceChannel socket) {
        LazySuspension lazy = new LazySuspension(socket);
        socket.getConduit().setReadReadyHandler(lazy);
        socket.setConduit(lazy);
    }

    @Override
    public void suspendReads() {
        resumed = false;
    }

    @Override
    public void resumeReads() {
        resumed = true;
        next.resumeReads();
    }

    @Override
    public void wakeupReads() {
        resumed = true;
        next.wakeupReads();
    }

    @Override
    public boolean isReadResumed() {
        return resumed && next.isReadResumed();
    }

    @Override
    public void setReadReadyHandler(ReadReadyHandler replacement) {
        handler = replacement;
    }

    @Override
    public void readReady() {
        if (resumed) {
            handler.readReady();
        } else {
            next.suspendReads();
        }
    }

    @Override
    public void forceTermination() {
        handler.forceTermination();
    }

    @Override
    public void terminated() {
        handler.terminated();
    }
}
