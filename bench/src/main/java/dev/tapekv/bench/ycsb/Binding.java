package dev.tapekv.bench.ycsb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.bench.engines.OrderedEngine.OrderedSession;
import dev.tapekv.bench.engines.Shape;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB's calls on any engine, from one thread. A record is one value: the last 8 bytes of its key, by which every read
 * is checked, and then its fields. An update reads the record, replaces a field, and writes it whole.
 */
final class Binding extends DB {
    static final int FIELDS = 10;
    /** Enough for any number, so that all keys have one length. */
    static final int KEY_DIGITS = 19;

    private static final int KEY_BYTES = "user".length() + KEY_DIGITS;
    private static final int TAG_BYTES = Long.BYTES;
    private static final String[] FIELD_NAMES =
            IntStream.range(0, FIELDS).mapToObj(field -> "field" + field).toArray(String[]::new);

    private OrderedSession session;
    private final int fieldBytes;
    private final byte[] record;
    private final byte[] written;
    private final byte[] previousKey = new byte[KEY_BYTES];
    private byte @Nullable [] writtenKey;
    private String greatestKey = "";
    private long inserts;

    Binding(OrderedSession session, int fieldBytes) {
        this.session = session;
        this.fieldBytes = fieldBytes;
        record = new byte[shape(0, fieldBytes).valueBytes()];
        written = new byte[record.length];
    }

    static Shape shape(int records, int fieldBytes) {
        return new Shape(records, KEY_BYTES, TAG_BYTES + FIELDS * fieldBytes);
    }

    /** Takes up the session of a store that was reopened. */
    void use(OrderedSession newSession) {
        session = newSession;
    }

    long records() {
        return inserts;
    }

    void checkLastWrite() {
        if (writtenKey != null) {
            get(writtenKey, record);
            BenchFailure.check(Arrays.equals(record, written), "the last write did not read back");
        }
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        get(key.getBytes(ISO_8859_1), record);
        split(record, result);
        return Status.OK;
    }

    @Override
    @SuppressWarnings("NonApiType") // YCSB's signature
    public Status scan(
            String table,
            String firstKey,
            int limit,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        byte[] from = firstKey.getBytes(ISO_8859_1);
        session.range(from, limit, true, (key, value) -> {
            boolean isNext = result.isEmpty() ? Arrays.equals(key, from) : Arrays.compareUnsigned(key, previousKey) > 0;
            BenchFailure.check(isNext, "a scan starts elsewhere, or is out of order");
            checkTag(key, value);
            System.arraycopy(key, 0, previousKey, 0, KEY_BYTES);
            HashMap<String, ByteIterator> row = new HashMap<>();
            split(value, row);
            result.add(row);
        });
        BenchFailure.check(
                result.size() == limit || new String(previousKey, ISO_8859_1).equals(greatestKey),
                "a scan ended early");
        return Status.OK;
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        byte[] keyBytes = key.getBytes(ISO_8859_1);
        get(keyBytes, written);
        return write(keyBytes, values);
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        byte[] keyBytes = key.getBytes(ISO_8859_1);
        System.arraycopy(keyBytes, KEY_BYTES - TAG_BYTES, written, 0, TAG_BYTES);
        if (key.compareTo(greatestKey) > 0) {
            greatestKey = key;
        }
        inserts++;
        return write(keyBytes, values);
    }

    @Override
    public Status delete(String table, String key) {
        throw new UnsupportedOperationException("no core workload deletes");
    }

    private Status write(byte[] key, Map<String, ByteIterator> values) {
        values.forEach((name, bytes) -> {
            int field = name.charAt(name.length() - 1) - '0';
            System.arraycopy(bytes.toArray(), 0, written, offset(field), fieldBytes);
        });
        session.put(key, written);
        writtenKey = key;
        return Status.OK;
    }

    private void get(byte[] key, byte[] value) {
        BenchFailure.check(session.get(key, value), "a record is missing");
        checkTag(key, value);
    }

    /** The fields are views, which the core workloads never look at again. */
    private void split(byte[] value, Map<String, ByteIterator> fields) {
        for (int field = 0; field < FIELDS; field++) {
            fields.put(FIELD_NAMES[field], new ByteArrayByteIterator(value, offset(field), fieldBytes));
        }
    }

    private int offset(int field) {
        return TAG_BYTES + field * fieldBytes;
    }

    private static void checkTag(byte[] key, byte[] value) {
        BenchFailure.check(
                Entries.longAt(key, KEY_BYTES - TAG_BYTES) == Entries.longAt(value, 0), "a key has another's record");
    }
}
