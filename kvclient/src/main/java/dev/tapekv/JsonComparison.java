package dev.tapekv;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIdentityReference;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.net.URL;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a value differs from what its JSON reads back as. Many classes have no {@code equals}, so it compares the
 * properties that Jackson stores. It passes over those that an annotation tells Jackson to leave out or to convert.
 */
final class JsonComparison {
    private static final List<Class<? extends Annotation>> CONVERSIONS = List.of(
            JsonFormat.class,
            JsonSerialize.class,
            JsonDeserialize.class,
            JsonIdentityReference.class,
            JsonIgnoreProperties.class,
            JsonIncludeProperties.class);

    private final SerializerProvider serializers;
    /** With Jackson's object ids or back references, a value has cycles. */
    private final IdentityHashMap<Object, Object> underway = new IdentityHashMap<>();

    /** @param path from the root to the part, such as {@code .lines[2].price} */
    record Difference(String path, String what) {
        static @Nullable Difference within(Object step, @Nullable Difference inner) {
            return inner == null ? null : new Difference(step + inner.path, inner.what);
        }
    }

    JsonComparison(SerializerProvider serializers) {
        this.serializers = serializers;
    }

    /** Returns null if there is none. */
    @Nullable
    Difference compare(@Nullable Object given, @Nullable Object read, JavaType declared) throws JsonMappingException {
        if (given == null || read == null || given == read) {
            return given == read ? null : changed(given, read);
        }
        JavaType contentType = Objects.requireNonNullElse(declared.getContentType(), TypeFactory.unknownType());
        if (given instanceof JsonNode tree && read instanceof JsonNode readTree) {
            return tree.equals(JsonComparison::compareNodes, readTree) ? null : changed(given, read);
        }
        if (given instanceof Map<?, ?> map && read instanceof Map<?, ?> readMap) {
            Difference entries = compareMaps(map, readMap, contentType);
            return entries != null ? entries : compareSettings(given, read);
        }
        if (given instanceof Collection<?> elements && read instanceof Collection<?> readElements) {
            // Collection and Iterable promise the elements, and no kind of collection.
            boolean anyKind = declared.hasRawClass(Collection.class) || declared.hasRawClass(Iterable.class);
            Difference content = anyKind || (given instanceof Set) == (read instanceof Set)
                    ? compareElements(elements, readElements, contentType)
                    : changed(given, read);
            return content != null ? content : compareSettings(given, read);
        }
        List<?> parts = partsOf(given);
        List<?> readParts = partsOf(read);
        if (parts != null && readParts != null) {
            return compareElements(parts, readParts, contentType);
        }
        if (given.getClass() != read.getClass()) {
            return changed(given, read);
        }
        if (!AllowedClasses.isJdk(given.getClass())
                && serializers.findValueSerializer(given.getClass()) instanceof BeanSerializerBase bean) {
            return compareBeans(bean, given, read);
        }
        return isSameScalar(given, read) ? null : changed(given, read);
    }

    private @Nullable Difference compareBeans(BeanSerializerBase bean, Object given, Object read)
            throws JsonMappingException {
        if (underway.put(given, read) == read) {
            return null;
        }
        for (Iterator<PropertyWriter> properties = bean.properties(); properties.hasNext(); ) {
            if (properties.next() instanceof BeanPropertyWriter property
                    && !property.isVirtual()
                    && !isConverted(property)) {
                Difference difference = compareProperty(property, given, read);
                if (difference != null) {
                    underway.remove(given);
                    return Difference.within("." + property.getName(), difference);
                }
            }
        }
        return null;
    }

    private @Nullable Difference compareProperty(BeanPropertyWriter property, Object givenOwner, Object readOwner)
            throws JsonMappingException {
        Object given = property.getMember().getValue(givenOwner);
        Object read = property.getMember().getValue(readOwner);
        if (property.willSuppressNulls() && (given == null || read == null)) {
            return null;
        }
        return compare(given, read, property.getType());
    }

    private @Nullable Difference compareMaps(Map<?, ?> given, Map<?, ?> read, JavaType values)
            throws JsonMappingException {
        Map<?, ?> readByEquals = new HashMap<>(read);
        for (Map.Entry<?, ?> entry : given.entrySet()) {
            if (!readByEquals.containsKey(entry.getKey())) {
                return new Difference("", "has a key, " + show(entry.getKey()) + ", that would read back as another");
            }
            Difference difference = compare(entry.getValue(), readByEquals.get(entry.getKey()), values);
            if (difference != null) {
                return Difference.within("[" + entry.getKey() + "]", difference);
            }
        }
        return given.size() == read.size() ? null : changed(given, read);
    }

    private @Nullable Difference compareElements(Collection<?> given, Collection<?> read, JavaType elements)
            throws JsonMappingException {
        if (given.size() != read.size()) {
            return changed(given, read);
        }
        Iterator<?> readElements = read.iterator();
        int index = 0;
        for (Object element : given) {
            Difference difference = compare(element, readElements.next(), elements);
            if (difference != null) {
                return given instanceof Set && isSameSet(given, read, elements)
                        ? null
                        : Difference.within("[" + index + "]", difference);
            }
            index++;
        }
        return null;
    }

    @SuppressWarnings({"JdkObsolete", "UndefinedEquals"}) // It removes as it goes, and both are sets.
    private boolean isSameSet(Collection<?> given, Collection<?> read, JavaType elements) throws JsonMappingException {
        if (read.equals(given)) {
            return true;
        }
        List<?> unmatched = new LinkedList<>(read);
        for (Object element : given) {
            Iterator<?> candidates = unmatched.iterator();
            do {
                if (!candidates.hasNext()) {
                    return false;
                }
            } while (compare(element, candidates.next(), elements) != null);
            candidates.remove();
        }
        return true;
    }

    /** What a collection holds besides its elements, if the declared type promises it. */
    private @Nullable Difference compareSettings(Object given, Object read) throws JsonMappingException {
        if (!Objects.equals(settingOf(given), settingOf(read)) && settingOf(read) != null) {
            return new Difference("", "would lose the comparator, capacity or defaults of its " + show(given));
        }
        if (given.getClass() == read.getClass()) {
            for (Field field : ValueClasses.ownFields(given.getClass())
                    .filter(Field::trySetAccessible)
                    .toList()) {
                Difference difference = compare(
                        ValueClasses.read(field, given), ValueClasses.read(field, read), TypeFactory.unknownType());
                if (difference != null) {
                    return Difference.within("." + field.getName(), difference);
                }
            }
        }
        return null;
    }

    private static @Nullable Object settingOf(Object collection) {
        if (collection instanceof SortedSet<?> set) {
            return orNatural(set.comparator());
        } else if (collection instanceof SortedMap<?, ?> map) {
            return orNatural(map.comparator());
        } else if (collection instanceof PriorityQueue<?> queue) {
            return orNatural(queue.comparator());
        } else if (collection instanceof PriorityBlockingQueue<?> queue) {
            return orNatural(queue.comparator());
        } else if (collection instanceof BlockingQueue<?> queue) {
            return queue.remainingCapacity();
        }
        return collection instanceof Properties properties ? properties.stringPropertyNames() : null;
    }

    /** By class, since a constructor may well give the copy a comparator of its own that orders alike. */
    private static Class<?> orNatural(@Nullable Object comparator) {
        return (comparator == null ? Comparator.naturalOrder() : comparator).getClass();
    }

    /** The parts of the JDK's holders, as a list. Null for anything else. */
    private static @Nullable List<?> partsOf(Object holder) {
        if (holder instanceof Object[] array) {
            return Arrays.asList(array);
        } else if (holder instanceof Optional<?> optional) {
            return optional.stream().toList();
        } else if (holder instanceof AtomicReference<?> reference) {
            return Arrays.asList(reference.get());
        }
        return holder instanceof Map.Entry<?, ?> entry ? Arrays.asList(entry.getKey(), entry.getValue()) : null;
    }

    private static boolean isSameScalar(Object given, Object read) {
        if (given instanceof Pattern pattern && pattern.flags() != ((Pattern) read).flags()) {
            return false;
        }
        if (given instanceof Throwable thrown
                && !String.valueOf(thrown.getCause()).equals(String.valueOf(((Throwable) read).getCause()))) {
            return false;
        }
        if (!(given instanceof URL)) { // Its equals asks DNS.
            if (Objects.deepEquals(given, read)) {
                return true;
            }
            if (ValueClasses.hasEquals(given.getClass()) || given instanceof Enum) {
                return false;
            }
        }
        return !AllowedClasses.isJdk(given.getClass()) || given.toString().equals(read.toString());
    }

    /** A tree is JSON itself, in which a number has a value and no class. */
    private static int compareNodes(JsonNode given, JsonNode read) {
        boolean same = given.equals(read)
                || (given.isFloat() && given.floatValue() == read.floatValue() && read.isNumber())
                || (given.isNumber() && read.isNumber() && given.decimalValue().compareTo(read.decimalValue()) == 0);
        return same ? 0 : 1;
    }

    private static boolean isConverted(BeanPropertyWriter property) {
        JsonProperty declared = property.getAnnotation(JsonProperty.class);
        return (declared != null && declared.access() == JsonProperty.Access.READ_ONLY)
                || CONVERSIONS.stream().anyMatch(conversion -> property.getAnnotation(conversion) != null);
    }

    private static Difference changed(@Nullable Object given, @Nullable Object read) {
        return new Difference("", "is " + show(given) + ", but would read back as " + show(read));
    }

    /** Only numbers and times are quoted: other content may be large, or secret. */
    private static String show(@Nullable Object value) {
        if (value == null) {
            return "null";
        }
        boolean quoted = value instanceof Number || value instanceof Date || value instanceof Temporal;
        return value.getClass().getName() + (quoted ? " " + value : "");
    }
}
