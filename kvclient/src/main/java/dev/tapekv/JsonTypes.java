package dev.tapekv;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Currency;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Tells the types of which JSON keeps every value, so that a value need not be read back to be sure of it. */
final class JsonTypes {
    private static final Set<Class<?>> KEYS = Set.of(String.class, Integer.class, Long.class, UUID.class);
    private static final Set<Class<?>> SCALARS = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Character.class,
            Float.class,
            Double.class,
            BigDecimal.class,
            BigInteger.class,
            URI.class,
            Currency.class);
    /** A sorted one is not among them, since its comparator is not stored. */
    private static final Set<Class<?>> CONTAINERS = Set.of(
            Collection.class,
            List.class,
            ArrayList.class,
            LinkedList.class,
            Set.class,
            HashSet.class,
            LinkedHashSet.class,
            EnumSet.class,
            Map.class,
            HashMap.class,
            LinkedHashMap.class,
            EnumMap.class);

    private final TypeFactory types;
    private final Set<Class<?>> classes = new HashSet<>();
    private final Set<JavaType> visited = new HashSet<>();
    private final boolean exact;

    JsonTypes(TypeFactory types, JavaType root) {
        this.types = types;
        exact = visit(root);
    }

    /** Whether JSON keeps all that the root's declarations lead to. Subclasses have to be asked about separately. */
    boolean isExact() {
        return exact;
    }

    /** Whether the root's declarations name this class of the application. */
    boolean names(Class<?> type) {
        return classes.contains(type);
    }

    private boolean visit(JavaType type) {
        Class<?> raw = type.getRawClass();
        if (isKey(type)
                || raw.isPrimitive()
                || SCALARS.contains(raw)
                || raw.getPackageName().equals("java.time")) {
            return true;
        }
        if (raw.isArray() || CONTAINERS.contains(raw)) {
            return (type.getKeyType() == null || isKey(type.getKeyType())) && visit(type.getContentType());
        }
        if (AllowedClasses.isJdk(raw) || type.isContainerType() || !hasPlainSuperclasses(raw)) {
            return false;
        }
        if (!visited.add(type)) {
            return true;
        }
        // A generic class that declares a field of ever deeper type arguments would have no end.
        return (classes.add(raw) || visited.size() < 1000)
                && ValueClasses.ownFields(raw)
                        .allMatch(field -> visit(types.resolveMemberType(
                                field.getGenericType(),
                                type.findSuperType(field.getDeclaringClass()).getBindings())));
    }

    private static boolean isKey(JavaType type) {
        return type.isEnumType() || KEYS.contains(type.getRawClass());
    }

    /** Not a subclass of a class with state of its own, such as {@code Date}, nor one of Jackson's nodes. */
    private static boolean hasPlainSuperclasses(Class<?> type) {
        if (type == null || type == Object.class || type == Record.class) {
            return true;
        }
        return !AllowedClasses.isJdk(type)
                && !type.getName().startsWith("com.fasterxml.")
                && hasPlainSuperclasses(type.getSuperclass());
    }
}
