package dev.tapekv.internal.range;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.range.RangeQuery.Content;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Ranges as bytes, in the notation of {@link BatchEncoding}. A list is a count and then its elements.
 *
 * <pre>
 * batch:  list of checks, list of queries, list of ranges to count, operations
 * range:  flags (1 reversed, 2 has an end), from, [to]
 * check:  range, count, sum of versions
 * query:  range, limit, content, most bytes
 * answer: list of pages, list of counts, result
 * page:   list of rows, more (0 or 1), damaged
 * row:    key, value's length, outcome, a collection's type and size, or an empty type
 * </pre>
 *
 * Reading bad input throws {@link IllegalArgumentException}.
 */
@SuppressWarnings("EnumOrdinal") // Content says that its order is fixed.
public final class RangeEncoding {
    /** What a server says, as {@code BUSY}, while it builds its tree of keys. It has changed nothing. */
    public static final String SORTING = "the keys are being put in order; try again";

    private static final int REVERSED = 1;
    private static final int HAS_END = 2;
    private static final List<Content> CONTENTS = List.of(Content.values());

    private RangeEncoding() {}

    public static ByteWriter writeBatch(ByteWriter out, RangeBatch batch) {
        writeList(out, batch.checks(), RangeEncoding::writeCheck);
        writeList(out, batch.queries(), RangeEncoding::writeQuery);
        writeList(out, batch.counted(), RangeEncoding::writeRange);
        return BatchEncoding.writeOperations(out, batch.operations());
    }

    public static RangeBatch readBatch(ByteReader in) {
        return new RangeBatch(
                readList(in, RangeEncoding::readCheck),
                readList(in, RangeEncoding::readQuery),
                readList(in, RangeEncoding::readRange),
                BatchEncoding.readOperations(in));
    }

    public static ByteWriter writeResult(ByteWriter out, RangeBatch.Result result) {
        writeList(out, result.pages(), RangeEncoding::writePage);
        writeList(out, result.counts(), ByteWriter::number);
        return BatchEncoding.writeResult(out, result.outcome());
    }

    public static RangeBatch.Result readResult(ByteReader in) {
        return new RangeBatch.Result(
                readList(in, RangeEncoding::readPage), readList(in, ByteReader::number), BatchEncoding.readResult(in));
    }

    public static ByteWriter writeRange(ByteWriter out, KeyRange range) {
        byte[] to = range.to();
        out.number((range.isReversed() ? REVERSED : 0) | (to == null ? 0 : HAS_END))
                .bytes(range.from());
        return to == null ? out : out.bytes(to);
    }

    public static KeyRange readRange(ByteReader in) {
        long flags = in.numberUpTo(REVERSED | HAS_END, "the flags of a range");
        KeyRange range = KeyRange.between(in.bytes(), (flags & HAS_END) == 0 ? null : in.bytes());
        return (flags & REVERSED) == 0 ? range : range.reversed();
    }

    public static ByteWriter writeRow(ByteWriter out, Row row) {
        BatchEncoding.writeOutcome(out.bytes(row.key()).number(row.valueLength()), row.toOutcome());
        Row.Collection collection = row.collection();
        return collection == null
                ? out.bytes(new byte[0])
                : out.bytes(collection.type().getBytes(US_ASCII)).number(collection.elements());
    }

    public static Row readRow(ByteReader in) {
        byte[] key = in.bytes();
        int valueLength = (int) in.numberUpTo(Limits.MAX_VALUE_BYTES, "the length of a value");
        Outcome found = BatchEncoding.readOutcome(in);
        String type = new String(in.bytes(), US_ASCII);
        return new Row(
                key,
                found.value(),
                valueLength,
                found.version(),
                found.expiresAtMillis(),
                found.mediaType(),
                type.isEmpty() ? null : new Row.Collection(type, in.number()));
    }

    private static void writeCheck(ByteWriter out, RangeCheck check) {
        writeRange(out, check.range()).number(check.count()).number(check.versionSum());
    }

    private static RangeCheck readCheck(ByteReader in) {
        return new RangeCheck(readRange(in), in.numberUpTo(Long.MAX_VALUE, "the count of a check"), in.number());
    }

    private static void writeQuery(ByteWriter out, RangeQuery query) {
        writeRange(out, query.range())
                .number(query.limit())
                .number(query.content().ordinal())
                .number(query.maxBytes());
    }

    private static RangeQuery readQuery(ByteReader in) {
        return new RangeQuery(
                readRange(in),
                (int) in.numberUpTo(Integer.MAX_VALUE, "the limit of a page"),
                CONTENTS.get((int) in.numberUpTo(CONTENTS.size() - 1, "the content of a page")),
                (int) in.numberUpTo(RangeBatch.MAX_PAGE_BYTES, "the size of a page"));
    }

    private static void writePage(ByteWriter out, RangePage page) {
        writeList(out, page.rows(), RangeEncoding::writeRow);
        out.number(page.more() ? 1 : 0).number(page.damagedSkipped());
    }

    private static RangePage readPage(ByteReader in) {
        return new RangePage(readList(in, RangeEncoding::readRow), in.number() != 0, in.number());
    }

    private static <T> void writeList(ByteWriter out, List<T> elements, BiConsumer<ByteWriter, T> writer) {
        out.number(elements.size());
        elements.forEach(element -> writer.accept(out, element));
    }

    private static <T> List<T> readList(ByteReader in, Function<ByteReader, T> reader) {
        List<T> elements = new ArrayList<>();
        for (long left = in.numberUpTo(BatchEncoding.MAX_OPERATIONS, "the length of a list"); left > 0; left--) {
            elements.add(reader.apply(in));
        }
        return elements;
    }
}
