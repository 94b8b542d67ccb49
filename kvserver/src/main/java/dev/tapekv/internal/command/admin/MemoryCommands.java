package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.READ;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.StoreStats;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayList;
import java.util.List;

/** {@code MEMORY}. What a key takes is the bytes of its records, on the disk and so in the page cache. */
final class MemoryCommands {
    private static final int DEFAULT_SAMPLES = 16;
    private static final int MAX_SAMPLES = 1024;
    private static final long MAX_SAMPLED_BYTES = 4 << 20;

    private MemoryCommands() {}

    static void addTo(CommandTable table) {
        Subcommands memory = new Subcommands()
                .add("USAGE key [SAMPLES count]", -3, MemoryCommands::usage)
                .add("STATS", 2, MemoryCommands::stats);
        Keys keys = Keys.foundBy(
                request -> request.count() > 2 && request.is(1, "usage") ? List.of(request.arg(2)) : List.of());
        table.add(FeatureLevel.EFFECTS, "memory", -2, READ, keys, memory);
    }

    /** What the process holds beside its mapped files. */
    static long usedBytes(StoreStats store) {
        Runtime jvm = Runtime.getRuntime();
        return jvm.totalMemory() - jvm.freeMemory() + store.indexBytes() + store.treeBytes();
    }

    private static void usage(CommandContext call) {
        int samples = parseSamples(call.request());
        call.keys().countLookups(false);
        if (!call.keys().findAny(call.arg(2))) {
            call.reply().nil();
            return;
        }
        Entry entry = call.entry();
        long bytes = entry.recordBytes();
        if (entry.isChunked()) {
            bytes += entry.valueLength();
        } else if (entry.hasParts()) {
            bytes += estimateParts(call, entry.partsId(), samples);
        }
        call.reply().integer(bytes);
    }

    private static int parseSamples(Request request) {
        if (request.count() == 3) {
            return DEFAULT_SAMPLES;
        }
        if (request.count() != 5 || !request.is(3, "samples") || request.integer(4) < 0) {
            throw CommandException.syntax();
        }
        return request.integer(4) == 0 ? MAX_SAMPLES : (int) Math.min(request.integer(4), MAX_SAMPLES);
    }

    /** The samples are spread evenly, because a type may keep parts of different kinds one after the other. */
    private static long estimateParts(CommandContext call, long id, int samples) {
        ReadAccess store = call.reader();
        Slice from = new PartKey().of(id).slice();
        Slice to = new PartKey().of(id + 1).slice();
        long count = store.count(from, to);
        long wanted = Math.min(samples, count);
        List<Slice> keys = new ArrayList<>();
        for (long i = 0; i < wanted; i++) {
            store.keys(from, to, false, (2 * i + 1) * count / (2 * wanted), key -> !keys.add(key.copy()));
        }
        Entry part = new Entry();
        long bytes = 0;
        int read = 0;
        for (; read < keys.size() && bytes < MAX_SAMPLED_BYTES; read++) {
            bytes += store.getUnchecked(keys.get(read), part) ? part.recordBytes() : 0;
        }
        call.spendOnQuery(bytes);
        return Math.round((double) bytes / Math.max(1, read) * (double) count);
    }

    private static void stats(CommandContext call) {
        StoreStats store = call.server().store().stats();
        call.reply().map(4);
        field(call, "total.allocated", usedBytes(store));
        field(call, "overhead.total", store.indexBytes() + store.treeBytes());
        field(call, "keys.count", store.keys());
        field(call, "dataset.bytes", store.liveBytes());
    }

    private static void field(CommandContext call, String name, long value) {
        call.reply().bulk(name);
        call.reply().integer(value);
    }
}
