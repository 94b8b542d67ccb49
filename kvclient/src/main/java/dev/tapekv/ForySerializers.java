package dev.tapekv;

import java.nio.charset.Charset;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.fory.Fory;
import org.apache.fory.config.Config;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.TimeSerializers.LocalDateTimeSerializer;
import org.apache.fory.serializer.TimeSerializers.ZonedDateTimeSerializer;
import org.apache.fory.serializer.collection.CollectionSerializer;
import org.apache.fory.serializer.collection.MapSerializer;

/** Corrects Fory where it would change one of the JDK's values. Every other value keeps the bytes that Fory gives it. */
final class ForySerializers {
    private static final String LANGUAGE_TAG = "tag:";
    private static final String LATER_OFFSET = "later:";

    private ForySerializers() {}

    static void install(Fory fory, List<Class<?>> alsoAllowed) {
        TypeResolver resolver = fory.getTypeResolver();
        keepNullsInLists(resolver);
        // Fory cannot read a charset before it has found that class's serializer, which only writing does.
        alsoAllowed.stream()
                .filter(type -> Charset.class.isAssignableFrom(type) && type != Charset.class)
                .forEach(resolver::getSerializer);
        resolver.setSerializer(ZonedDateTime.class, new ZonedDateTimes(fory.getConfig()));
        adjust(fory, Locale.class, ForySerializers::withTagAsVariant, ForySerializers::fromTagInVariant);
        for (Class<? extends TimeZone> zones :
                List.of(SimpleTimeZone.class, TimeZone.getTimeZone("UTC").getClass())) {
            adjust(fory, zones, ForySerializers::requireKnown, zone -> zone);
        }
        adjust(
                fory,
                GregorianCalendar.class,
                calendar -> {
                    requireKnown(calendar.getTimeZone());
                    return calendar;
                },
                calendar -> calendar);
    }

    /** Has a Fory that only writes put immutable collections {@linkplain CanonicalKeys#inOrder in order}. */
    @SuppressWarnings({"rawtypes", "unchecked"}) // Fory's signatures.
    static void sortImmutableCollections(Fory fory) {
        TypeResolver resolver = fory.getTypeResolver();
        for (Object sample : List.of(List.of(), List.of(1), Set.of(), Set.of(1))) {
            Class type = sample.getClass();
            resolver.registerInternalSerializer(type, new CollectionSerializer(resolver, type, true) {
                @Override
                public Collection onCollectionWrite(WriteContext context, Collection elements) {
                    return super.onCollectionWrite(context, (Collection) CanonicalKeys.inOrder(elements));
                }
            });
        }
        for (Object sample : List.of(Map.of(), Map.of(1, 1))) {
            Class type = sample.getClass();
            resolver.registerInternalSerializer(type, new MapSerializer(resolver, type, true) {
                @Override
                public Map onMapWrite(WriteContext context, Map entries) {
                    return super.onMapWrite(context, (Map) CanonicalKeys.inOrder(entries));
                }
            });
        }
    }

    /** Fory stores no script and no extensions. */
    private static Locale withTagAsVariant(Locale locale) {
        return locale.equals(new Locale(locale.getLanguage(), locale.getCountry(), locale.getVariant()))
                ? locale
                : new Locale(locale.getLanguage(), locale.getCountry(), LANGUAGE_TAG + locale.toLanguageTag());
    }

    private static Locale fromTagInVariant(Locale stored) {
        return stored.getVariant().startsWith(LANGUAGE_TAG)
                ? Locale.forLanguageTag(stored.getVariant().substring(LANGUAGE_TAG.length()))
                : stored;
    }

    private static TimeZone requireKnown(TimeZone zone) {
        TimeZone known = TimeZone.getTimeZone(zone.getID());
        if (!known.getID().equals(zone.getID()) || !known.hasSameRules(zone)) {
            throw new CodecException(
                    "it stores only the id of a TimeZone, and " + zone.getID() + " has rules of its own");
        }
        return zone;
    }

    @SuppressWarnings("unchecked") // Fory gives a serializer only values of its class.
    private static <T> void adjust(
            Fory fory, Class<? extends T> type, UnaryOperator<T> before, UnaryOperator<T> after) {
        Class<T> exact = (Class<T>) type;
        Serializer<T> plain = fory.getTypeResolver().getSerializer(exact);
        fory.getTypeResolver()
                .setSerializer(
                        exact, new Serializer<T>(fory.getConfig(), exact, plain.needToWriteRef(), plain.isImmutable()) {
                            @Override
                            public void write(WriteContext context, T value) {
                                plain.write(context, before.apply(value));
                            }

                            @Override
                            public T read(ReadContext context) {
                                return after.apply(plain.read(context));
                            }

                            @Override
                            public boolean readDataAlwaysAdvances() {
                                return plain.readDataAlwaysAdvances();
                            }
                        });
    }

    /** Fory rebuilds the list of {@code Stream.toList} with {@code List.of}, which fails if it holds a null. */
    @SuppressWarnings({"rawtypes", "unchecked"}) // Fory's signatures.
    private static void keepNullsInLists(TypeResolver resolver) {
        Class listClass = Stream.empty().toList().getClass();
        resolver.registerInternalSerializer(listClass, new CollectionSerializer(resolver, listClass, true) {
            @Override
            public Collection newCollection(ReadContext context, boolean readsAdvance) {
                setNumElements(readCollectionSize(context, context.getBuffer(), readsAdvance));
                return new ArrayList<>();
            }

            @Override
            public Collection onCollectionRead(Collection elements) {
                return elements.stream().toList();
            }
        });
    }

    /** Fory stores no offset, so the hour that repeats when clocks go back would read as the hour before. */
    private static final class ZonedDateTimes extends ZonedDateTimeSerializer {
        private final LocalDateTimeSerializer localTimes;

        ZonedDateTimes(Config config) {
            super(config);
            localTimes = new LocalDateTimeSerializer(config);
        }

        @Override
        public void write(WriteContext context, ZonedDateTime time) {
            localTimes.write(context, time.toLocalDateTime());
            String zone = time.getZone().getId();
            context.writeString(time.equals(time.withEarlierOffsetAtOverlap()) ? zone : LATER_OFFSET + zone);
        }

        @Override
        public ZonedDateTime read(ReadContext context) {
            LocalDateTime local = localTimes.read(context);
            String zone = context.readString();
            return zone.startsWith(LATER_OFFSET)
                    ? local.atZone(ZoneId.of(zone.substring(LATER_OFFSET.length())))
                            .withLaterOffsetAtOverlap()
                    : local.atZone(ZoneId.of(zone));
        }
    }
}
