package dev.tapekv.internal.cluster.peer;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;

/** The answering end of {@link Peers}. Its handler may block, unless the call {@linkplain Rpc#isQuick is quick}. */
public record PeerService(Supplier<String> clusterId, BiFunction<Rpc, byte[], CompletableFuture<byte[]>> handler) {
    public ServerServiceDefinition definition() {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(Rpc.SERVICE);
        for (Rpc rpc : Rpc.values()) {
            service.addMethod(rpc.method, (call, headers) -> start(rpc, call, headers));
        }
        return service.build();
    }

    private ServerCall.Listener<byte[]> start(Rpc rpc, ServerCall<byte[], byte[]> call, Metadata headers) {
        String own = clusterId.get();
        if (rpc != Rpc.DESCRIBE && (own.isEmpty() || !own.equals(headers.get(Rpc.CLUSTER_ID)))) {
            call.close(statusOf(new RefusedException("it is not a member of this cluster")), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        return ServerCalls.<byte[], byte[]>asyncUnaryCall((request, replies) -> answer(rpc, request, replies))
                .startCall(call, headers);
    }

    private void answer(Rpc rpc, byte[] request, StreamObserver<byte[]> replies) {
        var unused = CompletableFuture.completedFuture(request)
                .thenCompose(bytes -> handler.apply(rpc, bytes))
                .whenComplete((reply, failure) -> {
                    if (failure == null) {
                        replies.onNext(reply);
                        replies.onCompleted();
                    } else {
                        replies.onError(statusOf(Futures.unwrap(failure)).asRuntimeException());
                    }
                });
    }

    private static Status statusOf(Throwable failure) {
        Status kind = failure instanceof RefusedException ? Status.FAILED_PRECONDITION : Status.ABORTED;
        return kind.withDescription(failure instanceof TapeKvException ? failure.getMessage() : failure.toString());
    }
}
