package dev.tapekv.internal.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.locks.LockSupport.parkNanos;

import dev.tapekv.internal.cluster.peer.Rpc;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * Looks on as other members call this one's Ratis, which has no hooks for these events.
 *
 * @param onAppendsBroken runs when a stream of entries ends without the leader having closed it
 */
record RaftCalls(Runnable onCall, Runnable beforeVote, Runnable afterAppend, Runnable onAppendsBroken)
        implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (Rpc.SERVICE.equals(call.getMethodDescriptor().getServiceName())) {
            return next.startCall(call, headers);
        }
        onCall.run();
        String method = call.getMethodDescriptor().getFullMethodName();
        if (method.endsWith("/requestVote")) {
            return next.startCall(aroundReplies(call, beforeVote, () -> {}), headers);
        }
        if (method.endsWith("/appendEntries")) {
            return new SimpleForwardingServerCallListener<>(
                    next.startCall(aroundReplies(call, () -> {}, afterAppend), headers)) {
                @Override
                public void onCancel() {
                    onAppendsBroken.run();
                    super.onCancel();
                }
            };
        }
        // While a member copies the store, the leader asks whether it has finished as fast as it answers.
        if (method.endsWith("/installSnapshot")) {
            parkNanos(MILLISECONDS.toNanos(100));
        }
        return next.startCall(call, headers);
    }

    private static <Q, R> ServerCall<Q, R> aroundReplies(ServerCall<Q, R> call, Runnable before, Runnable after) {
        return new SimpleForwardingServerCall<>(call) {
            @Override
            public void sendMessage(R reply) {
                before.run();
                super.sendMessage(reply);
                after.run();
            }
        };
    }
}
