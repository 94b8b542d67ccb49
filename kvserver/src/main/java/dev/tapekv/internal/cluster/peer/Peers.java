package dev.tapekv.internal.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberStatus;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContextBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;

/** Makes {@link Rpc}s to other members, named by their Raft addresses. Any thread may call. */
public final class Peers implements AutoCloseable {
    /** What a member said of itself, or why it said nothing. */
    public record Answer(@Nullable MemberStatus status, String failure) {
        /** Of those that said something. */
        public static List<MemberStatus> statuses(Collection<Answer> answers) {
            return answers.stream().map(Answer::status).filter(Objects::nonNull).toList();
        }
    }

    private final @Nullable SslContext tls;
    private final Map<String, ManagedChannel> channels = new HashMap<>();
    private volatile String clusterId;
    private boolean closed;

    public Peers(ClusterOptions.@Nullable Tls tls, String clusterId) {
        this.tls = tls == null ? null : clientContext(tls);
        this.clusterId = clusterId;
    }

    private static SslContext clientContext(ClusterOptions.Tls tls) {
        try {
            return GrpcSslContexts.configure(SslContextBuilder.forClient(), SslProvider.JDK)
                    .keyManager(tls.identity())
                    .trustManager(tls.authority())
                    .build();
        } catch (SSLException e) {
            throw new TapeKvException("cannot set up TLS between members: " + e.getMessage(), e);
        }
    }

    public void speakFor(String cluster) {
        clusterId = cluster;
    }

    /** Fails with a {@link TapeKvException}: a {@link RefusedException} if the call has certainly had no effect. */
    public CompletableFuture<byte[]> call(String address, Rpc rpc, byte[] request) {
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        try {
            ManagedChannel channel = channelTo(address);
            ClientCall<byte[], byte[]> call =
                    channel.newCall(rpc.method, CallOptions.DEFAULT.withDeadlineAfter(rpc.timeoutSeconds, SECONDS));
            Metadata headers = new Metadata();
            headers.put(Rpc.CLUSTER_ID, clusterId);
            call.start(new ReplyListener(address, channel, reply), headers);
            call.request(1);
            call.sendMessage(request);
            call.halfClose();
        } catch (RefusedException | IllegalArgumentException e) {
            reply.completeExceptionally(new RefusedException(String.valueOf(e.getMessage())));
        }
        return reply;
    }

    public byte[] await(String address, Rpc rpc, ByteWriter request) {
        return Futures.join(call(address, rpc, request.toBytes()));
    }

    /** Asks them all at once, and waits a little. */
    public Map<String, Answer> describe(Collection<String> addresses) {
        Map<String, CompletableFuture<Answer>> pending = new LinkedHashMap<>();
        for (String address : addresses) {
            pending.put(
                    address,
                    call(address, Rpc.DESCRIBE, new byte[0])
                            .thenApply(reply -> new Answer(MemberStatus.decode(reply), ""))
                            .exceptionally(failure -> new Answer(
                                    null, String.valueOf(Futures.unwrap(failure).getMessage()))));
        }
        Map<String, Answer> answers = new LinkedHashMap<>();
        pending.forEach((address, answer) -> answers.put(address, answer.join()));
        return answers;
    }

    private synchronized ManagedChannel channelTo(String address) {
        if (closed) {
            throw new RefusedException("this member is stopping");
        }
        return channels.computeIfAbsent(address, unused -> {
            // A target is a URI, whose path may not hold the brackets of an IPv6 address.
            NettyChannelBuilder builder = NettyChannelBuilder.forTarget("dns:///" + URLEncoder.encode(address, UTF_8))
                    .proxyDetector(target -> null)
                    .disableRetry()
                    .disableServiceConfigLookUp()
                    .directExecutor();
            return (tls == null ? builder.usePlaintext() : builder.sslContext(tls)).build();
        });
    }

    /** A new connection is quicker than gRPC's back-off, or TCP's after a partition. Calls under way go on. */
    private synchronized void forget(String address, ManagedChannel channel) {
        channels.remove(address, channel);
        channel.shutdown();
    }

    @Override
    public synchronized void close() {
        closed = true;
        Map.copyOf(channels).values().forEach(ManagedChannel::shutdownNow);
    }

    private final class ReplyListener extends ClientCall.Listener<byte[]> {
        private final String address;
        private final ManagedChannel channel;
        private final CompletableFuture<byte[]> reply;

        ReplyListener(String address, ManagedChannel channel, CompletableFuture<byte[]> reply) {
            this.address = address;
            this.channel = channel;
            this.reply = reply;
        }

        @Override
        public void onMessage(byte[] message) {
            reply.complete(message);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            if (status.getCode() == Status.Code.UNAVAILABLE || status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
                forget(address, channel);
            }
            if (!reply.isDone()) {
                reply.completeExceptionally(explain(status));
            }
        }

        private TapeKvException explain(Status status) {
            Throwable cause = status.getCause();
            String detail = String.valueOf(status.getDescription());
            for (; cause != null; cause = cause.getCause()) {
                if (cause instanceof ConnectException) {
                    return new RefusedException("it takes no connections");
                }
                if (cause instanceof UnknownHostException) {
                    return new RefusedException("its host name is not known");
                }
                if (cause instanceof SSLException) {
                    return new TapeKvException("TLS failed: " + cause.getMessage());
                }
            }
            return switch (status.getCode()) {
                case FAILED_PRECONDITION -> new RefusedException(detail);
                case DEADLINE_EXCEEDED -> new TapeKvException("it does not answer");
                case UNAVAILABLE -> new TapeKvException("it hung up; check that both have the same --tls-ca");
                default -> new TapeKvException(detail);
            };
        }
    }
}
