package dev.tapekv.bench.collections;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.Server;
import java.util.List;
import java.util.stream.Stream;

/** Collections over TCP: their rates of writes, single calls on large ones, and very large ones in a small heap. */
public final class CollectionsBenchmark implements Benchmark {
    @Override
    public String name() {
        return "collections";
    }

    @Override
    public String summary() {
        return "Lists, sets, hashes, sorted sets and streams over TCP, against Valkey with its log and against Kvrocks.";
    }

    @Override
    public List<String> cases() {
        return Stream.concat(WriteRates.cases(), Stream.of(SingleCalls.CASE, SmallHeap.CASE))
                .toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.VALKEY.name(), Peer.KVROCKS.name());
    }

    @Override
    public Needs needs(Options options) {
        long thousands = SmallHeap.fields(options) / 1000;
        return Needs.megabytes(1000 + thousands / 3, 1500 + thousands / 2);
    }

    @Override
    public void run(Run run) throws Exception {
        if (WriteRates.cases().anyMatch(run.options()::wantsCase)) {
            List<Server> servers = Server.startAll(run, Durability.EVERYSEC, Peer.VALKEY, Peer.KVROCKS);
            new WriteRates(run).measure(servers);
            Server.closeAll(servers);
        }
        if (run.options().wantsCase(SingleCalls.CASE)) {
            List<Server> servers = Server.startAll(run, Durability.EVERYSEC, Peer.VALKEY, Peer.KVROCKS);
            new SingleCalls(run).measure(servers);
            Server.closeAll(servers);
        }
        if (run.options().wantsCase(SmallHeap.CASE) && run.options().wantsContender(Server.TAPEKV)) {
            SmallHeap.measure(run);
        }
    }
}
