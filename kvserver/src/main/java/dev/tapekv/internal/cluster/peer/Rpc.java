package dev.tapekv.internal.cluster.peer;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;

/** What members ask of each other beyond Raft. They are gRPC calls of plain bytes, on Ratis's port and under its TLS. */
public enum Rpc {
    DESCRIBE(2),
    APPEND(3),
    COMMITTED(2),
    CONFIRM_READ(3),
    TERM(2),
    LOG_END(2),
    /** Takes as long as the new member needs to copy the store. */
    ADD_MEMBER(24 * 3600),
    REMOVE_MEMBER(60),
    OPEN_COPY(10),
    READ_COPY(30),
    END_COPY(10);

    public static final String SERVICE = "tapekv.Member";
    /** Sent with every call. Only {@link #DESCRIBE} is answered for another cluster. */
    static final Metadata.Key<String> CLUSTER_ID = Metadata.Key.of("tapekv-cluster", Metadata.ASCII_STRING_MARSHALLER);

    private static final Set<String> QUICK = Stream.of(APPEND, COMMITTED, CONFIRM_READ, TERM)
            .map(rpc -> rpc.method.getFullMethodName())
            .collect(Collectors.toSet());

    final int timeoutSeconds;

    @SuppressWarnings("ImmutableEnumChecker") // It is immutable, but does not say so.
    final MethodDescriptor<byte[], byte[]> method;

    Rpc(int timeoutSeconds) {
        this.timeoutSeconds = timeoutSeconds;
        method = MethodDescriptor.newBuilder(new PlainBytes(), new PlainBytes())
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(SERVICE + "/" + name().toLowerCase(Locale.ROOT))
                .build();
    }

    /** Whether it is one of those that every read or write waits for. Their handlers must never block. */
    public static boolean isQuick(MethodDescriptor<?, ?> called) {
        return QUICK.contains(called.getFullMethodName());
    }

    private static final class PlainBytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] bytes) {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                byte[] bytes = new byte[stream.available()]; // gRPC has the whole message by now.
                if (stream.readNBytes(bytes, 0, bytes.length) < bytes.length || stream.read() >= 0) {
                    throw new IOException("a message is not of the length that gRPC gave");
                }
                return bytes;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
