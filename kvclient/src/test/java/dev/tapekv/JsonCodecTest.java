package dev.tapekv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class JsonCodecTest {
    record Grown(String name, boolean z, byte b, short s, char c, int i, long l, float f, double d) {}

    @Test
    void anAddedPrimitiveReadsAsZeroAndAStoredNullIsAnError() {
        Codec<Grown> codec = Codecs.json(Grown.class);
        assertThat(codec.decode("{\"name\":\"Ann\"}".getBytes(UTF_8)))
                .isEqualTo(new Grown("Ann", false, (byte) 0, (short) 0, (char) 0, 0, 0, 0, 0));
        for (char field : "zbscilfd".toCharArray()) {
            assertThatThrownBy(() -> codec.decode(("{\"" + field + "\":null}").getBytes(UTF_8)))
                    .isInstanceOf(CodecException.class);
        }
    }

    static class Animal {
        String name = "Rex";
    }

    static class Dog extends Animal {
        int tricks = 2;
    }

    record Home(Animal pet) {}

    record Owner(Dog favourite, List<Animal> others) {}

    @Test
    void aClassThatReadsBackInOneFieldIsStillRefusedInAnother() {
        Codec<Owner> owners = Codecs.json(Owner.class);
        assertThat(owners.decode(owners.encode(new Owner(new Dog(), List.of()))).favourite().tricks)
                .isEqualTo(2);
        assertThatThrownBy(() -> owners.encode(new Owner(new Dog(), List.of(new Dog()))))
                .isInstanceOf(CodecException.class);
    }

    static class Point {
        final int x;

        Point(int x, int scale) {
            this.x = x * scale;
        }
    }

    @Test
    void whatCouldNeverBeReadIsNotWritten() {
        Codec<Animal> animals = Codecs.json(Animal.class);
        Codec<Home> homes = Codecs.json(Home.class);
        Codec<Point> points = Codecs.json(Point.class);
        for (int round = 0; round < 2; round++) {
            assertThat(animals.decode(animals.encode(new Animal())).name).isEqualTo("Rex");
            assertThat(homes.decode(homes.encode(new Home(new Animal()))).pet().name)
                    .isEqualTo("Rex");
            assertThatThrownBy(() -> animals.encode(new Dog()))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContainingAll("Dog", "tricks");
            assertThatThrownBy(() -> homes.encode(new Home(new Dog()))).isInstanceOf(CodecException.class);
            assertThatThrownBy(() -> points.encode(new Point(1, 2))).isInstanceOf(CodecException.class);
        }
    }

    record Attributes(String name, Map<String, Object> values) {}

    @Test
    void everyValueOfAnOpenTypeIsChecked() {
        Codec<Attributes> codec = Codecs.json(Attributes.class);
        Attributes plain = new Attributes("a", Map.of("n", 1, "big", 1L << 40, "x", 1.5, "list", List.of("b", true)));
        assertThat(codec.decode(codec.encode(plain))).isEqualTo(plain);
        assertThatThrownBy(() ->
                        codec.encode(new Attributes("a", Map.of("price", new BigDecimal("12345678901234567.89")))))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("value.values[price] is java.math.BigDecimal 12345678901234567.89, but would read"
                        + " back as java.lang.Double");
    }

    static class Stray extends Animal {}

    @Test
    void aSubclassIsRefusedEvenWithoutFieldsOfItsOwn() {
        Codec<Home> homes = Codecs.json(Home.class);
        homes.encode(new Home(new Animal()));
        assertThatThrownBy(() -> homes.encode(new Home(new Stray()))).hasMessageContainingAll("value.pet", "Stray");
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Note.class), @JsonSubTypes.Type(Mark.class)})
    interface Event {}

    record Note(Object content) implements Event {}

    record Mark(long at) implements Event {}

    @Test
    void genericTypesKeepTheirElements() {
        Codec<List<Long>> numbers = Codecs.json(new TypeReference<>() {});
        assertThat(numbers.decode(numbers.encode(List.of(1L, 2L)))).containsExactly(1L, 2L);

        Codec<List<Event>> events = Codecs.json(new TypeReference<>() {});
        List<Event> both = List.of(new Note("a"), new Mark(1));
        assertThat(events.decode(events.encode(both))).isEqualTo(both);
        assertThatThrownBy(() -> events.encode(List.of(new Note(1L)))).hasMessageContaining("value[0].content");
    }

    record Contact(Optional<String> phone, OptionalLong born) {}

    @Test
    void optionalFieldsArePlainJson() {
        Codec<Contact> codec = Codecs.json(Contact.class);
        Contact contact = new Contact(Optional.of("1"), OptionalLong.empty());
        assertThat(codec.encode(contact)).asString(UTF_8).isEqualTo("{\"phone\":\"1\",\"born\":null}");
        assertThat(codec.decode(codec.encode(contact))).isEqualTo(contact);
        assertThat(codec.decode("{}".getBytes(UTF_8))).isEqualTo(new Contact(Optional.empty(), OptionalLong.empty()));
    }

    @Test
    void anOwnMapperReadsARecordThatHasGainedAField() {
        ObjectMapper lenient = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        Codec<Attributes> codec = Codecs.json(Attributes.class, lenient);
        assertThat(codec.decode("{\"name\":\"a\",\"added\":1}".getBytes(UTF_8)).name())
                .isEqualTo("a");
        Map<String, Object> exact = Map.of("price", new BigDecimal("12345678901234567.89"));
        assertThatThrownBy(() -> codec.encode(new Attributes("a", exact))).isInstanceOf(CodecException.class);

        Codec<Map<String, Object>> decimals = Codecs.json(
                new TypeReference<>() {}, new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));
        assertThat(decimals.decode(decimals.encode(exact))).isEqualTo(exact);
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    static class Annotated {
        @JsonIgnore
        Object cache;

        @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
        LocalDateTime minute;

        @JsonManagedReference
        Child child;

        List<String> omitted;
        HashSet<Animal> withoutEquals;
        Map<String, Collection<String>> anyCollection;
        JsonNode tree;
        Set<String> ordered;
    }

    static class Child {
        @JsonBackReference
        Annotated parent;
    }

    @Test
    void whatAnAnnotationOrADeclaredTypeGivesUpIsNotRefused() {
        Annotated value = new Annotated();
        value.cache = new Object();
        value.minute = LocalDateTime.of(2026, 1, 1, 1, 1, 30);
        value.child = new Child();
        value.child.parent = value;
        value.omitted = List.of();
        value.withoutEquals = new HashSet<>();
        for (int i = 0; i < 20; i++) {
            Animal animal = new Animal();
            animal.name = "a" + i;
            value.withoutEquals.add(animal);
        }
        value.anyCollection = Map.of("a", Set.of("b", "c"));
        value.tree = new ObjectMapper().createObjectNode().put("id", 5L).put("share", 0.1f);
        value.ordered = new LinkedHashSet<>(List.of("b", "a"));
        Codec<Annotated> codec = Codecs.json(Annotated.class);
        Annotated read = codec.decode(codec.encode(value));
        assertThat(read.minute.getSecond()).isZero();
        assertThat(read.ordered).containsExactly("b", "a");
    }

    record Counted(String name, List<Long> ids, Map<String, Instant> seen) {
        static final AtomicInteger MADE = new AtomicInteger();

        Counted {
            MADE.incrementAndGet();
        }
    }

    @Test
    void aValueOfExactTypesIsReadBackOnlyOnce() {
        Codec<Counted> codec = Codecs.json(Counted.class);
        Counted value = new Counted("a", List.of(1L), Map.of("b", Instant.EPOCH));
        codec.encode(value);
        int made = Counted.MADE.get();
        codec.encode(value);
        assertThat(Counted.MADE).hasValue(made);
    }
}
