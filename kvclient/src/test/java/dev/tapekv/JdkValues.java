package dev.tapekv;

import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.SortedMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** The JDK's value types at their edges, and a description of each that shows all that it holds. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnnecessaryStringBuilder", "serial"})
final class JdkValues {
    record Box(Object content) implements Serializable {}

    public static class CountingVector extends Vector<String> {
        int count;
    }

    public static class CountingList extends ArrayList<String> {
        int count;
    }

    static class Five extends BigInteger {
        Five() {
            super("5");
        }
    }

    private JdkValues() {}

    /** Every codec of objects keeps these. */
    static List<Object> ordinary() {
        return List.of(
                true,
                (byte) -1,
                (short) -1,
                '\ud800',
                -1,
                Long.MIN_VALUE,
                -0.0f,
                0.1f,
                -0.0,
                Double.NaN,
                1 / 0.0,
                Double.MIN_VALUE,
                "a\ud800b",
                "\0\u00ff\ud83d\ude00",
                new StringBuilder("a"),
                new BigDecimal("1.50"),
                new BigDecimal("1E+3"),
                new BigDecimal("12345678901234567.89"),
                BigInteger.TEN.pow(40).negate(),
                new UUID(-1, 2),
                URI.create("a://b/c%20d"),
                Locale.ROOT,
                Locale.CANADA_FRENCH,
                new Locale("ja", "JP", "JP"),
                Currency.getInstance("EUR"),
                new Date(-1234),
                new Timestamp(-1500),
                Instant.MAX,
                Instant.MIN,
                Instant.ofEpochSecond(-1, 1),
                Duration.ofSeconds(-1, 1),
                Duration.ofSeconds(Long.MIN_VALUE),
                Period.of(1, -14, 3),
                LocalDate.MIN,
                LocalTime.MAX,
                LocalDateTime.MAX,
                OffsetTime.MAX,
                OffsetDateTime.MAX,
                OffsetDateTime.parse("2026-01-01T00:00:00.000000001+05:30:15"),
                ZonedDateTime.parse("2026-10-25T02:30+02:00[Europe/Paris]"),
                ZonedDateTime.parse("2026-10-25T02:30Z"),
                Year.of(-5),
                YearMonth.of(12345, 1),
                MonthDay.of(2, 29),
                Month.MAY,
                ZoneId.of("UTC"),
                ZoneOffset.ofHours(2),
                new byte[] {1},
                new char[] {'\ud800'},
                new float[] {-0f, Float.NaN},
                new String[] {"a", null},
                new int[][] {{1}, null},
                new ArrayList<>(List.of("a", 1)),
                new LinkedHashSet<>(List.of("b", "a")),
                new TreeMap<>(Map.of("a", 1.5)));
    }

    /** Some library changes each of these, or cannot store it. */
    static List<Object> awkward() {
        Properties defaults = new Properties();
        defaults.put("a", "b");
        Calendar tokyo = new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"), Locale.FRANCE);
        tokyo.setTimeInMillis(12345);
        Calendar custom = new GregorianCalendar(new SimpleTimeZone(1234, "x"));
        TimeZone shifted = TimeZone.getTimeZone("Asia/Tokyo");
        shifted.setRawOffset(1234);
        CountingVector vector = new CountingVector();
        CountingList list = new CountingList();
        vector.count = list.count = 3;
        TreeSet<String> descending = new TreeSet<>(Comparator.reverseOrder());
        descending.addAll(List.of("a", "b"));
        return List.of(
                preciseTimestamp(),
                Timestamp.from(Instant.ofEpochSecond(-100, 1)),
                new java.sql.Date(1234),
                new Time(90_001_234),
                tokyo,
                custom,
                new SimpleTimeZone(1234, "x"),
                shifted,
                repeatedHour(),
                Locale.forLanguageTag("sr-Latn-RS"),
                Locale.forLanguageTag("de-DE-u-co-phonebk"),
                new Locale("", "", "x"),
                new MathContext(3),
                StandardCharsets.UTF_8,
                new IllegalStateException("a", new Error("b")),
                BitSet.valueOf(new long[] {5, 1}),
                Pattern.compile("a", Pattern.DOTALL),
                new File("a/b"),
                Optional.of(1L),
                OptionalLong.of(1),
                new AtomicLong(4),
                new AtomicReference<>(1L),
                new Object[] {1L},
                new Properties(defaults),
                vector,
                list,
                new Five(),
                descending,
                new PriorityQueue<>(descending),
                new ConcurrentSkipListSet<>(descending),
                new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                new LinkedBlockingQueue<>(5),
                new HashMap<>(Map.of(1, "a")),
                new HashMap<>(Map.of("a", 1L)),
                new HashMap<>(Map.of("a", 0.1f)),
                new HashMap<>(Map.of("a", new BigDecimal("12345678901234567.89"))),
                new HashMap<>(Map.of("a", Set.of("b"))),
                new HashMap<>(Map.of("\udc00", "a")),
                new ArrayList<>(List.of(new UUID(1, 2))),
                new ArrayList<>(List.of(new byte[] {1})));
    }

    static Timestamp preciseTimestamp() {
        return Timestamp.from(Instant.ofEpochSecond(100, 123_456_789));
    }

    static ZonedDateTime repeatedHour() {
        return ZonedDateTime.parse("2026-10-25T02:30+01:00[Europe/Paris]");
    }

    /** The type that a program would declare for the value. */
    static Class<?> declaredType(Object value) {
        return value instanceof Charset
                ? Charset.class
                : value instanceof ZoneId
                        ? ZoneId.class
                        : value instanceof TimeZone ? TimeZone.class : value.getClass();
    }

    static String describe(Object value) {
        if (value == null) {
            return "null";
        }
        String content = Arrays.deepToString(new Object[] {value});
        if (value instanceof Collection<?> elements) {
            content = elements.stream().map(JdkValues::describe).toList().toString();
        } else if (value instanceof Map<?, ?> map) {
            content = describe(new ArrayList<>(map.keySet())) + describe(new ArrayList<>(map.values()));
        } else if (value instanceof Object[] array) {
            content = describe(Arrays.asList(array));
        } else if (value instanceof Optional<?> optional) {
            content = describe(optional.orElse(null));
        } else if (value instanceof AtomicReference<?> reference) {
            content = describe(reference.get());
        } else if (value instanceof Calendar calendar) {
            content = calendar.toInstant() + describe(calendar.getTimeZone()) + calendar.getFirstDayOfWeek();
        } else if (value instanceof TimeZone zone) {
            return zone.getID() + zone.getRawOffset();
        }
        return value.getClass().getName() + " " + content + " " + hiddenPart(value);
    }

    private static Object hiddenPart(Object value) {
        if (value instanceof Date date) {
            return date.getTime();
        } else if (value instanceof Throwable thrown) {
            return describe(thrown.getCause());
        } else if (value instanceof Pattern pattern) {
            return pattern.flags();
        } else if (value instanceof Properties properties) {
            return properties.stringPropertyNames();
        } else if (value instanceof SortedMap<?, ?> map) {
            return map.comparator() == null;
        } else if (value instanceof BlockingQueue<?> queue) {
            return queue.remainingCapacity();
        } else if (value instanceof CountingVector vector) {
            return vector.count;
        }
        return value instanceof CountingList list ? list.count : "";
    }
}
