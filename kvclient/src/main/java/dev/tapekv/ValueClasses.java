package dev.tapekv;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the codecs need to know of the classes that they store. */
final class ValueClasses {
    private ValueClasses() {}

    /** The stored fields that the application declared, those of superclasses too. A record's come in their order. */
    static Stream<Field> ownFields(Class<?> type) {
        return Stream.<Class<?>>iterate(
                        type, level -> level != null && !AllowedClasses.isJdk(level), Class::getSuperclass)
                .flatMap(AllowedClasses::storedFields);
    }

    static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw Libraries.failure("cannot read " + field, e);
        }
    }

    static <R> Constructor<R> constructorOf(Class<R> record) {
        try {
            Constructor<R> canonical = record.getDeclaredConstructor(Stream.of(record.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            canonical.setAccessible(true);
            return canonical;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("a record without its canonical constructor", e);
        }
    }

    /** Whether its instances are equal by their content. */
    static boolean hasEquals(Class<?> type) {
        try {
            return !Enum.class.isAssignableFrom(type)
                    && type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("a class without equals", e);
        }
    }

    /** Those of {@code List.of}, {@code Set.of} and {@code Map.of}. */
    static boolean isImmutableCollection(Class<?> type) {
        return type.getName().startsWith("java.util.ImmutableCollections$");
    }
}
