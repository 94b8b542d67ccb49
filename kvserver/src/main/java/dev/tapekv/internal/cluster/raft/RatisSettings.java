package dev.tapekv.internal.cluster.raft;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.store.Store;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;

/** Where we depart from Ratis's defaults, and why. */
public final class RatisSettings {
    private static final int MIN_ELECTION_MILLIS = 500;
    private static final int MAX_ELECTION_MILLIS = 1000;

    private static final String LOG_LEVEL_PROPERTY = "org.slf4j.simpleLogger.log.org.apache.ratis";
    /** Held, because a logger that nobody holds forgets its level. */
    private static final Logger GRPC_LOGGER = Logger.getLogger("org.apache.ratis.thirdparty");

    private static final Executor SLOW_CALLS = Executors.newCachedThreadPool(new DaemonThreads("tapekv-peer"));

    private RatisSettings() {}

    /** Ratis narrates every election and every failed call. The member says in a line what matters. */
    public static void quietLogs() {
        System.setProperty(LOG_LEVEL_PROPERTY, System.getProperty(LOG_LEVEL_PROPERTY, "error"));
        GRPC_LOGGER.setLevel(Level.SEVERE);
    }

    static RaftProperties properties(ClusterOptions options) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(
                properties,
                List.of(options.folder().resolve(Store.REPLICA_FOLDER).toFile()));
        GrpcConfigKeys.Server.setHost(properties, options.bindHost());
        GrpcConfigKeys.Server.setPort(properties, options.self().raftPort());
        setTiming(properties);
        setLog(properties);
        return properties;
    }

    private static void setTiming(RaftProperties properties) {
        // Long enough to sit out a collection or a slow fsync.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(MIN_ELECTION_MILLIS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(MAX_ELECTION_MILLIS));
        // A deposed leader would not stand for 10 s, although its log may be the only one that can win.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(MAX_ELECTION_MILLIS));
        // A member that was paused for a minute would shut itself down.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, DAYS));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(15_000));
        // A member that comes back would wait up to 5 s to hear from the leader.
        Log.Appender.setRetryPolicy(properties, "1ms,10, 200ms,1000000000");
        Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        // Sequence numbers do this job, across restarts too.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(5000));
    }

    private static void setLog(RaftProperties properties) {
        // It would follow every entry with a second one.
        Log.setLogMetadataEnabled(properties, false);
        // A follower would hand each append to two threads, and on a machine of two cores start one of them afresh.
        Log.setAppendEntriesComposeEnabled(properties, false);
        Log.setSegmentSizeMax(properties, mebibytes(4));
        Log.setPreallocatedSize(properties, mebibytes(1));
        Log.setSegmentCacheNumMax(properties, 3);
        Log.setSegmentCacheSizeMax(properties, mebibytes(16));
        Log.setWriteBufferSize(properties, mebibytes(3));
        Log.Appender.setBufferByteLimit(properties, mebibytes(2));
        // RaftLogRetention decides what is dropped, and SnapshotFetcher fetches snapshots.
        Log.Appender.setInstallSnapshotEnabled(properties, false);
        Log.setPurgeUptoSnapshotIndex(properties, true);
        Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, 1);
    }

    static Parameters parameters(ClusterOptions options, ServerServiceDefinition peerService, RaftCalls raftCalls) {
        Parameters parameters = new Parameters();
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters,
                (server, types) -> server.addService(peerService)
                        .intercept(raftCalls)
                        .directExecutor()
                        .callExecutor(RatisSettings::executorFor));
        ClusterOptions.Tls tls = options.tls();
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(
                    parameters,
                    GrpcTlsConfig.newBuilder()
                            .setKeyManager(tls.identity())
                            .setTrustManager(tls.authority())
                            .setMutualTls(true)
                            .setSslProvider(SslProvider.JDK)
                            .build());
        }
        return parameters;
    }

    /** Null for the network's own thread, which saves a hand-off. */
    private static @Nullable Executor executorFor(ServerCall<?, ?> call, Metadata headers) {
        return Rpc.isQuick(call.getMethodDescriptor()) ? null : SLOW_CALLS;
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, MILLISECONDS);
    }

    private static SizeInBytes mebibytes(long count) {
        return SizeInBytes.valueOf(count << 20);
    }
}
