package dev.tapekv;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives equal keys one form before an object codec writes them. Those codecs store what {@code equals} ignores: the class
 * of a collection, the order of a set or map, whether equal parts are one object, and the bits of a NaN. In the canonical
 * form lists are {@code ArrayList}s, sets and maps are linked and sorted, equal parts are shared, and NaN is Java's own.
 * That form is stored data, and must never change.
 */
final class CanonicalKeys {
    /** The fields of the application's value classes. Any other object is taken whole. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            // What readResolve returns may be shared, so it is not ours to change.
            return ValueClasses.hasEquals(type)
                            && Stream.of(type.getDeclaredMethods())
                                    .noneMatch(method -> method.getName().equals("readResolve"))
                    ? ValueClasses.ownFields(type)
                            .filter(Field::trySetAccessible)
                            .toList()
                    : List.of();
        }
    };

    private final Map<List<Object>, Object> shared = new HashMap<>();
    private boolean hasRandomOrder;

    private CanonicalKeys() {}

    /**
     * The first release stored keys as they were given, so a key that is there in that form keeps it.
     *
     * @param sortingEncoder encodes as the codec does, but writes immutable collections {@link #inOrder}
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // A key is rebuilt as the type that it had.
    static <T> byte[] encode(
            Codec<T> codec, Type type, T key, Function<T, byte[]> sortingEncoder, Predicate<byte[]> isStored) {
        byte[] asGiven = codec.encode(key);
        CanonicalKeys form = new CanonicalKeys();
        byte[] canonical;
        try {
            if (form.areCanonical(key)) {
                return asGiven;
            }
            form.shared.clear();
            T rebuilt = (T) form.rebuild(codec.decode(asGiven), type);
            canonical = form.hasRandomOrder ? sortingEncoder.apply(rebuilt) : codec.encode(rebuilt);
        } catch (StackOverflowError cycle) {
            return asGiven;
        } catch (ReflectiveOperationException e) {
            throw Libraries.failure("cannot use this " + key.getClass().getName() + " as a key", e);
        }
        return Arrays.equals(canonical, asGiven) || isStored.test(asGiven) ? asGiven : canonical;
    }

    /**
     * A sorted copy of an immutable collection, and of those in it. A record's constructor may call {@code Set.copyOf},
     * whose order differs from one JVM to the next, so such a part can be sorted only as it is written.
     */
    static Object inOrder(Object part) {
        if (!ValueClasses.isImmutableCollection(part.getClass())) {
            return part;
        }
        if (part instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            sorted(map.keySet()).forEach(key -> copy.put(inOrder(key), inOrder(requireNonNull(map.get(key)))));
            return copy;
        }
        Collection<@Nullable Object> copy = part instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
        for (Object element : part instanceof Set<?> set ? sorted(set) : (Collection<?>) part) {
            copy.add(element == null ? null : inOrder(element));
        }
        return copy;
    }

    private static boolean hasRandomOrder(@Nullable Object part) {
        if (part == null || !ValueClasses.isImmutableCollection(part.getClass())) {
            return false;
        }
        return part instanceof Map<?, ?> map
                ? map.size() > 1
                        || Stream.concat(map.keySet().stream(), map.values().stream())
                                .anyMatch(CanonicalKeys::hasRandomOrder)
                : (part instanceof Set<?> set && set.size() > 1)
                        || ((Collection<?>) part).stream().anyMatch(CanonicalKeys::hasRandomOrder);
    }

    /** A quick look at the parts of a key, which passes the usual ones without a copy. */
    private boolean areCanonical(Object whole) throws IllegalAccessException {
        if (whole instanceof Collection || whole instanceof Map || isNan(whole)) {
            return false;
        }
        for (Field field : FIELDS.get(whole.getClass())) {
            Object part = field.get(whole);
            if (part != null && !((field.getType().isPrimitive() || share(part) == part) && areCanonical(part))) {
                return false;
            }
        }
        return true;
    }

    /** Takes a private copy, since it changes ordinary objects in place. */
    private @Nullable Object rebuild(@Nullable Object value, Type declared) throws ReflectiveOperationException {
        if (value == null) {
            return null;
        }
        if (isNan(value)) {
            return value instanceof Float ? (Object) Float.NaN : (Object) Double.NaN;
        }
        if (value instanceof List<?> list && accepts(declared, value, ArrayList.class)) {
            return share(rebuildAll(list, argument(declared, 0)));
        }
        if (value instanceof Set<?> set && accepts(declared, value, LinkedHashSet.class)) {
            return share(new LinkedHashSet<>(rebuildAll(sorted(set), argument(declared, 0))));
        }
        if (value instanceof Map<?, ?> map && accepts(declared, value, LinkedHashMap.class)) {
            Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
            for (Object key : sorted(map.keySet())) {
                copy.put(rebuild(key, argument(declared, 0)), rebuild(map.get(key), argument(declared, 1)));
            }
            return share(copy);
        }
        return share(FIELDS.get(value.getClass()).isEmpty() ? value : rebuildFields(value));
    }

    private List<@Nullable Object> rebuildAll(Collection<?> elements, Type declared)
            throws ReflectiveOperationException {
        List<@Nullable Object> copy = new ArrayList<>();
        for (Object element : elements) {
            copy.add(rebuild(element, declared));
        }
        return copy;
    }

    private Object rebuildFields(Object whole) throws ReflectiveOperationException {
        List<Field> fields = FIELDS.get(whole.getClass());
        if (!(whole instanceof Record)) {
            for (Field field : fields) {
                field.set(whole, rebuild(field.get(whole), field.getGenericType()));
            }
            return whole;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        for (Field field : fields) {
            parts.add(rebuild(field.get(whole), field.getGenericType()));
        }
        Object rebuilt = ValueClasses.constructorOf(whole.getClass()).newInstance(parts.toArray());
        for (Field field : fields) {
            hasRandomOrder |= hasRandomOrder(field.get(rebuilt));
        }
        return rebuilt;
    }

    private Object share(Object part) {
        return shared.computeIfAbsent(List.of(part.getClass(), part), absent -> part);
    }

    private static List<?> sorted(Collection<?> elements) {
        return elements.stream()
                .sorted(Comparator.comparing(CanonicalKeys::describe))
                .toList();
    }

    /** Text that equal values share in every JVM, unlike their hash codes. */
    private static String describe(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return describe(map.entrySet());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return describe(Arrays.asList(entry.getKey(), entry.getValue()));
        } else if (value instanceof Collection<?> elements) {
            Stream<String> texts = elements.stream().map(CanonicalKeys::describe);
            return (value instanceof Set ? texts.sorted() : texts)
                    .map(text -> text.length() + ":" + text)
                    .collect(Collectors.joining("", "[", "]"));
        } else if (value == null) {
            return "";
        }
        List<Field> fields = FIELDS.get(value.getClass());
        String content = fields.isEmpty()
                ? value instanceof Enum<?> constant ? constant.name() : value.toString()
                : describe(fields.stream()
                        .map(field -> ValueClasses.read(field, value))
                        .toList());
        return content + " " + value.getClass().getName();
    }

    private static boolean isNan(Object value) {
        return (value instanceof Double wide && wide.isNaN()) || (value instanceof Float narrow && narrow.isNaN());
    }

    private static boolean accepts(Type declared, Object value, Class<?> replacement) {
        Type raw = declared instanceof ParameterizedType generic ? generic.getRawType() : declared;
        if (raw instanceof Class<?> plain) {
            return plain.isAssignableFrom(replacement);
        }
        // A type variable or a wildcard may stand for any type of the value that a program can name.
        Class<?> actual = value.getClass();
        return actual.isAssignableFrom(replacement)
                || (AllowedClasses.isJdk(actual)
                        && !Modifier.isPublic(actual.getModifiers())
                        && !(value instanceof SortedSet || value instanceof SortedMap || value instanceof EnumSet));
    }

    private static Type argument(Type declared, int index) {
        if (declared instanceof ParameterizedType generic) {
            return generic.getActualTypeArguments()[index];
        }
        return declared instanceof Class ? Object.class : declared;
    }
}
