package dev.tapekv;

import dev.tapekv.JdkValues.Box;
import java.io.Serializable;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SimpleTimeZone;
import java.util.stream.Stream;

/** Run with the first release's jars on the class path, this prints {@code released-codecs.txt}. */
final class ReleasedBytes {
    /** Fory describes the declared types of fields, which a {@link Box} would not show. */
    record Typed(Locale locale, ZonedDateTime at, List<Locale> more, Map<String, Long> counts)
            implements Serializable {}

    /** A value, as its codec takes it, and the content that it must read back with. */
    record Sample(String name, Codec<Object> codec, Object value, Object content) {}

    private ReleasedBytes() {}

    @SuppressWarnings("unchecked")
    static List<Sample> samples() {
        List<Sample> samples = new ArrayList<>();
        Typed typed = new Typed(
                Locale.UK, JdkValues.repeatedHour().minusDays(1), new ArrayList<>(List.of(Locale.US)), Map.of("a", 1L));
        Codec<?> fst = Codecs.fst(Box.class, Typed.class);
        Codec<?> fory = Codecs.fory(Box.class, Typed.class);
        for (Object value :
                Stream.concat(JdkValues.ordinary().stream(), Stream.of(typed)).toList()) {
            samples.add(new Sample("fst", (Codec<Object>) fst, new Box(value), value));
            samples.add(new Sample("fory", (Codec<Object>) fory, new Box(value), value));
            samples.add(new Sample("json", (Codec<Object>) Codecs.json(JdkValues.declaredType(value)), value, value));
        }
        Object zone = new SimpleTimeZone(0, "UTC");
        samples.add(new Sample("fory", (Codec<Object>) fory, new Box(zone), zone));
        return samples;
    }

    public static void main(String[] arguments) {
        for (Sample sample : samples()) {
            System.out.println(
                    sample.name + " " + Base64.getEncoder().encodeToString(sample.codec.encode(sample.value)));
        }
    }
}
