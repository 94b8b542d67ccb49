package dev.tapekv.internal.cli.serve;

import dev.tapekv.internal.feed.KeyspaceNotifier;
import dev.tapekv.internal.server.ServerOptions;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The kinds of option value that picocli does not know. */
public final class Converters {
    private Converters() {}

    static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
                throw new TypeConversionException("'" + text + "' is not a port from 0 to 65535");
            }
            return Integer.valueOf(text);
        }
    }

    static final class KeyspaceEvents implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            try {
                return KeyspaceNotifier.parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static final class PortOrOff implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return text.equalsIgnoreCase("off") ? ServerOptions.OFF : new Port().convert(text);
        }
    }

    /** Bytes, or a number with K, M, G or T. These are powers of 1024, with or without "B" or "iB" after them. */
    public static final class Size implements ITypeConverter<Long> {
        private static final Pattern SIZE = Pattern.compile("([0-9]+(?:\\.[0-9]+)?) ?(?:([KMGT])I?)?B?");

        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
            if (size.matches()) {
                int shift = size.group(2) == null ? 0 : 10 * (1 + "KMGT".indexOf(size.group(2)));
                BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
                if (bytes.compareTo(BigDecimal.ONE) >= 0 && bytes.toBigInteger().bitLength() < Long.SIZE) {
                    return bytes.longValue();
                }
            }
            throw new TypeConversionException("'" + text + "' is not a size such as 500M or 20GiB");
        }
    }
}
