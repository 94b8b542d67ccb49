package dev.tapekv;

import dev.tapekv.internal.keys.KeyEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.fory.BaseFory;
import org.apache.fory.Fory;
import org.apache.fory.ThreadSafeFory;
import org.apache.fory.config.ForyBuilder;

/** Fory in its compatible mode, which stores the names of classes, fields and enum constants with each value. */
final class ForyCodec<T> implements Codec<T>, KeyEncoder<T> {
    /** Fory checks its limits only when reading, so low ones would let values be stored that never come back. */
    private static final int GENEROUS = 1 << 20;
    /** More than a thread's stack holds, and no more, because Fory allocates by it. */
    private static final int MAX_DEPTH = 8192;

    private final Class<T> type;
    private final boolean hasEnums;
    // Two, because Fory describes an enum in other bytes once it has read one.
    private final ThreadSafeFory writer;
    private final ThreadSafeFory reader;
    private final Pool<Fory> sortingWriters;

    ForyCodec(Class<T> type, List<Class<?>> alsoAllowed) {
        this.type = type;
        AllowedClasses allowed = new AllowedClasses(type, alsoAllowed);
        ClassLoader loader = Libraries.loaderFor(type, alsoAllowed);
        hasEnums = type.isEnum() || allowed.ownClasses().anyMatch(Class::isEnum);
        writer = builder(allowed, loader, alsoAllowed).buildThreadSafeFory();
        reader = builder(allowed, loader, alsoAllowed).buildThreadSafeFory();
        sortingWriters = new Pool<>(() -> builder(allowed, loader, alsoAllowed)
                .withModule(ForySerializers::sortImmutableCollections)
                .build());
    }

    private static ForyBuilder builder(AllowedClasses allowed, ClassLoader loader, List<Class<?>> alsoAllowed) {
        return Fory.builder()
                .withXlang(false)
                .withCompatible(true)
                .withRefTracking(true)
                .serializeEnumByName(true)
                .withDeserializeUnknownClass(false)
                .withCodegen(false) // Its generated code fails to compile for a field of a package-private class.
                .withModule(fory -> ForySerializers.install(fory, alsoAllowed))
                .withMaxDepth(MAX_DEPTH)
                .withMaxTypeFields(GENEROUS)
                .withMaxTypeMetaBytes(GENEROUS)
                .withMaxUnbackedContainerItems(GENEROUS)
                .withMaxGraphMemoryBytes(Runtime.getRuntime().maxMemory())
                .withClassLoader(loader)
                .requireClassRegistration(false)
                .withTypeChecker((resolver, className) -> {
                    if (!allowed.allows(className) && !className.startsWith("org.apache.fory.")) {
                        throw AllowedClasses.forbidden(className);
                    }
                    return true;
                });
    }

    @Override
    public byte[] encode(T value) {
        return encode(value, writer);
    }

    private byte[] encodeSorted(T key) {
        Fory sorting = sortingWriters.take();
        byte[] bytes = encode(key, sorting);
        sortingWriters.giveBack(sorting);
        return bytes;
    }

    private byte[] encode(T value, BaseFory fory) {
        T checked = type.cast(value);
        try {
            return fory.serialize(checked);
        } catch (RuntimeException | StackOverflowError e) {
            throw Libraries.failure("Fory cannot encode this " + type.getName(), e);
        }
    }

    @Override
    public byte[] encodeKey(T key, Predicate<byte[]> isStored) {
        if (hasEnums) { // The first release wrote with the Fory that it read with.
            byte[] plain = encode(key);
            decode(plain);
            byte[] afterReading = reader.serialize(key);
            if (!Arrays.equals(afterReading, plain) && isStored.test(afterReading)) {
                return afterReading;
            }
        }
        return CanonicalKeys.encode(this, type, key, this::encodeSorted, isStored);
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        try {
            byte[] exact = length == bytes.length ? bytes : Arrays.copyOfRange(bytes, offset, offset + length);
            return Libraries.expect(type, reader.deserialize(exact));
        } catch (RuntimeException | StackOverflowError e) {
            throw Libraries.failure("Fory cannot decode the stored " + type.getName(), e);
        }
    }
}
