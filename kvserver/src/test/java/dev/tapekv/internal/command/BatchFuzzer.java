package dev.tapekv.internal.command;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.range.RangeEncoding;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The bytes of the {@code TAPE.*} commands and their replies are refused, or mean something that can be said again. */
public final class BatchFuzzer {
    private BatchFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        check(input, BatchEncoding::readOperations, BatchEncoding::writeOperations);
        check(input, BatchEncoding::readResult, BatchEncoding::writeResult);
        check(input, BatchEncoding::readPage, BatchEncoding::writePage);
        check(input, RangeEncoding::readBatch, RangeEncoding::writeBatch);
        check(input, RangeEncoding::readResult, RangeEncoding::writeResult);
    }

    private static <T> void check(
            byte[] input, Function<ByteReader, T> read, BiFunction<ByteWriter, T, ByteWriter> write) {
        T meaning;
        try {
            meaning = read.apply(new ByteReader(input));
        } catch (IllegalArgumentException | LimitExceededException refused) {
            return;
        }
        byte[] once = write.apply(new ByteWriter(), meaning).toBytes();
        byte[] twice =
                write.apply(new ByteWriter(), read.apply(new ByteReader(once))).toBytes();
        if (!Arrays.equals(once, twice)) {
            throw new AssertionError("the encoding of " + meaning + " reads back as something else");
        }
    }
}
