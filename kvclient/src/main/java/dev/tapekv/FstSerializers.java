package dev.tapekv;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTBasicObjectSerializer;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTClazzInfo.FSTFieldInfo;
import org.nustaq.serialization.FSTObjectInput;
import org.nustaq.serialization.FSTObjectOutput;
import org.nustaq.serialization.FSTObjectSerializer;

/**
 * Teaches FST what came after it (records, and the collections of {@code List.of}, {@code Set.of} and {@code Map.of}),
 * and keeps it from changing a value.
 */
final class FstSerializers {
    private FstSerializers() {}

    /** @param arrange gives an immutable collection in the order in which to write it */
    static @Nullable FSTObjectSerializer forClass(Class<?> type, UnaryOperator<Object> arrange) {
        if (type.isRecord()) {
            return new RecordParts(type);
        }
        return ValueClasses.isImmutableCollection(type) ? new CollectionParts(type, arrange) : null;
    }

    /** Such an object exists only after its parts, so none of them can refer back to it. */
    static boolean isBuiltFromItsParts(Object object) {
        return object instanceof Record || ValueClasses.isImmutableCollection(object.getClass());
    }

    /**
     * FST stores the subclasses of some of the JDK's classes as if they were those. Throws if that would lose a part of
     * every instance of this class.
     */
    static void requireExact(FSTClazzInfo info) {
        Class<?> type = info.getClazz();
        FSTObjectSerializer serializer = info.getSer();
        if (serializer == null || serializer instanceof Parts) {
            return;
        }
        boolean throwable = Throwable.class.isAssignableFrom(type);
        boolean rebuilt = (throwable || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
                && Modifier.isPublic(type.getModifiers())
                && Stream.of(type.getConstructors())
                        .anyMatch(constructor -> List.of(constructor.getParameterTypes())
                                .equals(throwable ? List.of(String.class) : List.of()));
        if (!rebuilt || ValueClasses.ownFields(type).findAny().isPresent()) {
            throw new CodecException(type.getName() + " would not read back whole, since it extends "
                    + type.getSuperclass().getName() + ": hold one in a field instead");
        }
    }

    /** Throws for the few values of the JDK that FST would change. */
    static void requireExact(Object value) {
        if (value instanceof Properties properties
                && !properties.keySet().containsAll(properties.stringPropertyNames())) {
            throw new CodecException("the defaults of a Properties would be lost: copy them into it");
        }
        if (value instanceof Throwable thrown && thrown.getMessage() == null) {
            throw new CodecException("an exception without a message would read back with the message \"null\"");
        }
    }

    /** FST's own serializer writes the milliseconds alone, and so does this one unless it is told otherwise. */
    @SuppressWarnings({"rawtypes", "JavaUtilDate"}) // FST's signatures.
    static final class Timestamps extends FSTBasicObjectSerializer {
        private boolean withNanos;
        private boolean droppedNanos;

        void start(boolean nanosAreStored) {
            withNanos = nanosAreStored;
            droppedNanos = false;
        }

        boolean droppedNanos() {
            return droppedNanos;
        }

        @Override
        public void writeObject(FSTObjectOutput out, Object value, FSTClazzInfo info, FSTFieldInfo field, int position)
                throws IOException {
            Timestamp timestamp = (Timestamp) value;
            out.writeLong(timestamp.getTime());
            if (withNanos) {
                out.writeInt(timestamp.getNanos());
            } else {
                droppedNanos |= timestamp.getNanos() % 1_000_000 != 0;
            }
        }

        @Override
        public Object instantiate(Class type, FSTObjectInput in, FSTClazzInfo info, FSTFieldInfo field, int position)
                throws IOException {
            Timestamp timestamp = new Timestamp(in.readLong());
            if (withNanos) {
                timestamp.setNanos(in.readInt());
            }
            return timestamp;
        }

        @Override
        public boolean alwaysCopy() {
            return true;
        }
    }

    @SuppressWarnings("rawtypes") // FST's signatures.
    private abstract static class Parts extends FSTBasicObjectSerializer {
        abstract Object[] takeApart(Object whole) throws ReflectiveOperationException;

        abstract Object build(Object[] parts) throws ReflectiveOperationException;

        @Override
        public void writeObject(FSTObjectOutput out, Object whole, FSTClazzInfo info, FSTFieldInfo field, int position)
                throws IOException {
            try {
                Object[] parts = takeApart(whole);
                out.writeInt(parts.length);
                for (Object part : parts) {
                    out.writeObjectInternal(part, null, (Class[]) null);
                }
            } catch (ReflectiveOperationException e) {
                throw new IOException(e);
            }
        }

        @Override
        public Object instantiate(Class type, FSTObjectInput in, FSTClazzInfo info, FSTFieldInfo field, int position)
                throws IOException, ReflectiveOperationException {
            Object[] parts = new Object[in.readInt()];
            for (int i = 0; i < parts.length; i++) {
                parts[i] = in.readObjectInternal((Class[]) null);
            }
            return build(parts);
        }
    }

    /** The components are stored in the order of their names, so that declaring them in another is no change. */
    private static final class RecordParts extends Parts {
        private final Constructor<?> constructor;
        private final int[] declaredIndexes;
        private final Field[] fields;

        RecordParts(Class<?> type) {
            RecordComponent[] components = type.getRecordComponents();
            declaredIndexes = IntStream.range(0, components.length)
                    .boxed()
                    .sorted(Comparator.comparing(index -> components[index].getName()))
                    .mapToInt(Integer::intValue)
                    .toArray();
            fields = AllowedClasses.storedFields(type)
                    .sorted(Comparator.comparing(Field::getName))
                    .toArray(Field[]::new);
            Field.setAccessible(fields, true);
            constructor = ValueClasses.constructorOf(type);
        }

        @Override
        Object[] takeApart(Object whole) throws IllegalAccessException {
            Object[] parts = new Object[fields.length];
            for (int i = 0; i < parts.length; i++) {
                parts[i] = fields[i].get(whole);
            }
            return parts;
        }

        @Override
        Object build(Object[] parts) throws ReflectiveOperationException {
            Object[] arguments = new Object[declaredIndexes.length];
            for (int i = 0; i < arguments.length; i++) {
                arguments[declaredIndexes[i]] = parts[i];
            }
            return constructor.newInstance(arguments);
        }
    }

    private static final class CollectionParts extends Parts {
        private final Class<?> type;
        private final UnaryOperator<Object> arrange;

        CollectionParts(Class<?> type, UnaryOperator<Object> arrange) {
            this.type = type;
            this.arrange = arrange;
        }

        @Override
        Object[] takeApart(Object given) {
            Object whole = arrange.apply(given);
            return whole instanceof Map<?, ?> map
                    ? map.entrySet().stream()
                            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                            .toArray()
                    : ((Collection<?>) whole).toArray();
        }

        @Override
        Object build(Object[] parts) {
            if (List.class.isAssignableFrom(type)) {
                return Arrays.stream(parts).toList(); // Unlike List.of, it takes nulls.
            }
            if (Set.class.isAssignableFrom(type)) {
                return Set.of(parts);
            }
            return Map.ofEntries(IntStream.range(0, parts.length / 2)
                    .mapToObj(i -> Map.entry(parts[2 * i], parts[2 * i + 1]))
                    .toArray(Map.Entry<?, ?>[]::new));
        }
    }
}
