package dev.tapekv;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A record within an ordered key: its components one after another, with nothing between them. */
final class RecordKey<R> {
    private final Class<R> type;
    private final Constructor<R> constructor;
    private final Method[] accessors;
    private final List<KeyComponent<?>> components = new ArrayList<>();

    RecordKey(Class<R> type, List<Class<?>> enclosing) {
        if (enclosing.contains(type)) {
            throw new CodecException(type.getName() + " contains itself, so it cannot be an ordered key");
        }
        this.type = type;
        List<Class<?>> path = Stream.concat(enclosing.stream(), Stream.of(type)).toList();
        accessors = Stream.of(type.getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toArray(Method[]::new);
        for (Method accessor : accessors) {
            Class<?> declared = accessor.getReturnType();
            KeyComponent<?> component =
                    declared.isRecord() ? new RecordKey<>(declared, path).asComponent() : KeyComponents.of(declared);
            if (component == null) {
                throw new CodecException(
                        nameOf(accessor) + " is a " + declared.getTypeName() + ", which has no stored"
                                + " order: use a primitive, String, byte[], Instant, LocalDate, UUID, an enum or a record of those");
            }
            components.add(component);
        }
        try {
            constructor = ValueClasses.constructorOf(type);
            AccessibleObject.setAccessible(accessors, true);
        } catch (InaccessibleObjectException e) {
            throw Libraries.failure("cannot use " + type.getName() + " as a key", e);
        }
    }

    List<KeyComponent<?>> components() {
        return components;
    }

    KeyComponent<R> asComponent() {
        return new KeyComponent<>(type, this::compare, this::write, this::read);
    }

    private int compare(R left, R right) {
        int order = 0;
        for (int i = 0; order == 0 && i < accessors.length; i++) {
            order = components.get(i).compare(get(left, i), get(right, i));
        }
        return order;
    }

    private byte[] write(R key) {
        byte[][] parts = new byte[accessors.length][];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = components.get(i).write(get(key, i));
        }
        return KeyComponent.join(parts);
    }

    private R read(ByteBuffer in) {
        Object[] values = new Object[accessors.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = components.get(i).reader().apply(in);
        }
        try {
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw Libraries.failure("the constructor of " + type.getSimpleName() + " refused it", e);
        }
    }

    private Object get(R key, int index) {
        try {
            Object value = accessors[index].invoke(key);
            if (value == null) {
                throw new CodecException(nameOf(accessors[index]) + " is null, which no part of a key may be");
            }
            return value;
        } catch (ReflectiveOperationException e) {
            throw Libraries.failure("cannot read " + nameOf(accessors[index]), e);
        }
    }

    private String nameOf(Method accessor) {
        return type.getSimpleName() + "." + accessor.getName();
    }
}
