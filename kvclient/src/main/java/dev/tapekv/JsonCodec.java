package dev.tapekv;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.TreeNode;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.tapekv.JsonComparison.Difference;
import dev.tapekv.internal.keys.KeyEncoder;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Jackson, set up for storage: it writes fields, not getters, and drops or rounds nothing when it reads. A value is read
 * back and compared when it is written, unless its types are {@linkplain JsonTypes known to be exact} and have passed once.
 */
final class JsonCodec<T> implements Codec<T>, KeyEncoder<T> {
    /** What could be written must be readable, so only the limit on a value's size bounds these. */
    private static final StreamReadConstraints ANY_LENGTH = StreamReadConstraints.builder()
            .maxStringLength(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .maxNumberLength(Integer.MAX_VALUE)
            .build();

    private final Type declared;
    private final Class<T> type;
    private final String name;
    private final ObjectMapper mapper;
    private final ObjectReader reader;
    private final ObjectWriter writer;
    /** Made on first use, since few keys need it. */
    private volatile @Nullable ObjectWriter sortingWriter;
    /** Null if every value must be read back. */
    private final @Nullable JsonTypes exactTypes;
    /** What was in a value that read back. */
    private final Set<Sighting> readable = ConcurrentHashMap.newKeySet();

    /** @param own the application's mapper, of whose settings nothing is known; null for ours */
    @SuppressWarnings("unchecked") // The caller's T is the declared type.
    JsonCodec(Type declared, @Nullable ObjectMapper own) {
        this.declared = declared;
        mapper = own != null ? own : storageMapper();
        JavaType root = mapper.constructType(declared);
        type = (Class<T>) MethodType.methodType(root.getRawClass()).wrap().returnType();
        name = declared.getTypeName();
        reader = mapper.readerFor(root);
        writer = writerOf(mapper, root);
        JsonTypes types = new JsonTypes(mapper.getTypeFactory(), root);
        exactTypes = own == null && types.isExact() ? types : null;
    }

    /** A list's class does not tell that its elements need their type's name written. */
    private static ObjectWriter writerOf(ObjectMapper mapper, JavaType root) {
        return root.hasGenericTypes() ? mapper.writerFor(root) : mapper.writer();
    }

    private static ObjectMapper storageMapper() {
        return JsonMapper.builder(
                        JsonFactory.builder().streamReadConstraints(ANY_LENGTH).build())
                .findAndAddModules()
                .addModule(new SimpleModule()
                        .setDeserializerModifier(new AbsentPrimitives())
                        .addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .visibility(PropertyAccessor.FIELD, Visibility.ANY)
                .visibility(PropertyAccessor.GETTER, Visibility.NONE)
                .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                .visibility(PropertyAccessor.SETTER, Visibility.NONE)
                .enable(
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                        DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .build();
    }

    @Override
    public byte[] encode(T value) {
        ByteArrayBuilder out = new ByteArrayBuilder();
        ClassSpotter spotter;
        try (ClassSpotter generator = new ClassSpotter(writer.createGenerator(out))) {
            spotter = generator;
            generator.spot(value);
            writer.writeValue(generator, type.cast(value));
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        byte[] json = out.toByteArray();
        if (exactTypes == null || spotter.sawSurrogateInName || !spotter.untried.isEmpty()) {
            requireReadsBack(value, json);
            spotter.untried.stream().filter(seen -> isExact(seen.type())).forEach(readable::add);
        }
        return json;
    }

    private boolean isExact(Class<?> seen) {
        return exactTypes != null
                && (exactTypes.names(seen)
                        || AllowedClasses.isJdk(seen)
                        || Map.class.isAssignableFrom(seen)
                        || Collection.class.isAssignableFrom(seen)
                        || new JsonTypes(mapper.getTypeFactory(), mapper.constructType(seen)).isExact());
    }

    private void requireReadsBack(T value, byte[] json) {
        Difference difference;
        try {
            Object read = Libraries.expect(type, reader.readValue(json));
            difference = new JsonComparison(mapper.getSerializerProviderInstance())
                    .compare(value, read, reader.getValueType());
        } catch (IOException | ClassCastException e) {
            throw new CodecException(
                    "this " + value.getClass().getName() + " could not be read back from JSON as " + name + ": "
                            + e.getMessage(),
                    e);
        }
        if (difference != null) {
            throw new CodecException("JSON would change this " + name + ": value" + difference.path() + " "
                    + difference.what() + "; declare a type that holds it exactly, or use Codecs.fory");
        }
    }

    @Override
    public byte[] encodeKey(T key, Predicate<byte[]> isStored) {
        try {
            return CanonicalKeys.encode(this, declared, key, this::encodeSorted, isStored);
        } catch (CodecException refused) { // The first release may have stored it all the same.
            try {
                byte[] unchecked = writer.writeValueAsBytes(key);
                if (isStored.test(unchecked)) {
                    return unchecked;
                }
            } catch (IOException e) {
                refused.addSuppressed(e);
            }
            throw refused;
        }
    }

    private byte[] encodeSorted(T key) {
        ObjectWriter sorting = sortingWriter;
        if (sorting == null) {
            sorting = writerOf(mapper.copy().registerModule(new JsonSorting()), reader.getValueType());
            sortingWriter = sorting;
        }
        try {
            byte[] json = sorting.writeValueAsBytes(key);
            requireReadsBack(key, json);
            return json;
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    private CodecException cannotWrite(IOException cause) {
        return new CodecException("cannot write this " + name + " as JSON: " + cause.getMessage(), cause);
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        try {
            return Libraries.expect(type, reader.readValue(bytes, offset, length));
        } catch (IOException e) {
            throw new CodecException("cannot read the stored JSON as " + name + ": " + e.getMessage(), e);
        }
    }

    /** A class in a field of another. What reads back in one field may not in a second, which declares a superclass. */
    private record Sighting(
            Class<?> type,
            @Nullable Class<?> owner,
            @Nullable String field) {}

    /** Collects the classes, at any depth of a value, that have not been read back where they stand. */
    private final class ClassSpotter extends JsonGeneratorDelegate {
        final Set<Sighting> untried = new HashSet<>();
        /** Jackson writes half a surrogate pair in a map's key, and then does not read it. */
        boolean sawSurrogateInName;

        ClassSpotter(JsonGenerator target) {
            super(target, false);
        }

        @Override
        public void writeFieldName(String key) throws IOException {
            for (int i = 0; i < key.length(); i++) {
                sawSurrogateInName |= Character.isSurrogate(key.charAt(i));
            }
            super.writeFieldName(key);
        }

        @Override
        public void writeStartObject(@Nullable Object value) throws IOException {
            spot(value);
            super.writeStartObject(value);
        }

        void spot(@Nullable Object value) {
            if (value != null && exactTypes != null) {
                Sighting sighting = sight(value.getClass());
                if (!readable.contains(sighting)) {
                    untried.add(sighting);
                }
            }
        }

        /** Passes over arrays and maps, whose keys have no bound, to the field that holds them. */
        private Sighting sight(Class<?> seen) {
            for (JsonStreamContext around = getOutputContext(); around != null; around = around.getParent()) {
                Object owner = around.getCurrentValue();
                if (around.inObject() && owner != null && !(owner instanceof Map || owner instanceof TreeNode)) {
                    return new Sighting(seen, owner.getClass(), around.getCurrentName());
                }
            }
            return new Sighting(seen, null, null);
        }
    }

    /** Jackson takes a record's absent field for null, which a primitive refuses. */
    private static final class AbsentPrimitives extends BeanDeserializerModifier {
        private static final long serialVersionUID = 1;

        @Override
        public JsonDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription description, JsonDeserializer<?> deserializer) {
            return description.getBeanClass().isPrimitive() ? new ZeroIfAbsent(deserializer) : deserializer;
        }
    }

    private static final class ZeroIfAbsent extends DelegatingDeserializer {
        private static final long serialVersionUID = 1;

        ZeroIfAbsent(JsonDeserializer<?> primitive) {
            super(primitive);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> primitive) {
            return new ZeroIfAbsent(primitive);
        }

        @Override
        public Object getAbsentValue(DeserializationContext context) {
            return ClassUtil.defaultValue(handledType());
        }
    }
}
