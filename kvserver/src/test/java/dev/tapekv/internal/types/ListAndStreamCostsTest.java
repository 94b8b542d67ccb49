package dev.tapekv.internal.types;

import static dev.tapekv.internal.types.list.ListValue.End.LEFT;
import static dev.tapekv.internal.types.list.ListValue.End.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.stream.StreamValue;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts of bytes and work, where a time would be noise. */
class ListAndStreamCostsTest {
    private static final int LENGTH = 10_000;

    private final Keys keys = new Keys();
    private final ListValue list = new ListValue(keys);
    private final StreamValue stream = new StreamValue(keys);
    private final Slice longKey = Slice.of("long");
    private final Slice shortKey = Slice.of("short");
    private final Slice streamKey = Slice.of("stream");
    private final Slice element = Slice.of("element");
    private final Request fields = Request.ofSlices(List.of(Slice.of("field"), element));
    private int poppedBytes;
    private final Consumer<Element> countBytes = this::countBytes;

    /** Any use of the tree would allocate. */
    @Test
    void pushesPopsAndAddsAllocateNothingAndNeedNoTree(@TempDir Path data) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long leastBytes = Long.MAX_VALUE;
        try (Store store = Store.open(data, new StoreOptions());
                WriteAccess access = store.write()) {
            fill(access);
            stream.open(streamKey);
            stream.create();
            stream.save();
            for (int round = 0; round < 5; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                access.begin();
                pushAndPop(longKey);
                pushAndPop(shortKey);
                stream.open(streamKey);
                stream.addNow(fields, 0);
                stream.save();
                access.commit();
                leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(stream.length()).isEqualTo(5);
        }
        assertThat(poppedBytes).isEqualTo(5 * 2 * element.length());
        assertThat(leastBytes).isZero();
    }

    @Test
    void insertsAtOnePlaceMoveFewElementsAndLeaveEveryIndexCheap(@TempDir Path data) {
        try (Store store = Store.open(data, new StoreOptions().backgroundThreads(false));
                WriteAccess access = store.write()) {
            fill(access);
            keys.work().reset();
            for (int i = 0; i < 1000; i++) {
                list.insert(LENGTH / 2, Slice.of("new" + i));
            }
            assertThat(keys.work().spentBytes() / 1000).isLessThan(100L * CollectionHeader.WRITE_WORK_BYTES);
            keys.work().reset();
            assertThat(list.get(LENGTH / 2 + 400).toBytes()).asString().isEqualTo("new599");
            assertThat(keys.work().spentBytes()).isLessThan(2L * PartCursor.SEEK_WORK_BYTES);
        }
    }

    private void fill(WriteAccess access) {
        keys.use(access);
        list.open(longKey);
        for (int i = 0; i < LENGTH; i++) {
            list.push(LEFT, element);
        }
        list.save();
    }

    private void pushAndPop(Slice key) {
        list.open(key);
        list.push(LEFT, element);
        list.push(LEFT, element);
        list.save();
        list.open(key);
        list.pop(RIGHT, 1, countBytes);
        list.save();
    }

    private void countBytes(Element popped) {
        poppedBytes += popped.length();
    }
}
