package dev.tapekv;

import dev.tapekv.internal.keys.KeyEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTConfiguration;
import org.nustaq.serialization.FSTObjectInput;
import org.nustaq.serialization.FSTObjectOutput;

/**
 * FST behind an allow-list, with a header that catches changed classes: {@code [0xF5][count:2][fingerprint:8]...[FST's
 * bytes]}, one {@linkplain ClassShapes fingerprint} for each class of the application that the value holds. No class is
 * registered with FST, since its numbers would shift whenever the list changed. The first byte is 0xF6 if
 * each {@code Timestamp} is followed by its nanoseconds, which only a value that needs them pays for.
 */
final class FstCodec<T> implements Codec<T>, KeyEncoder<T> {
    private static final byte MAGIC = (byte) 0xF5;
    private static final byte MAGIC_WITH_NANOS = (byte) 0xF6;
    private static final int HEADER_BYTES = 1 + Character.BYTES;
    /** A reader or writer keeps the buffer of its largest value, so after a larger one it is dropped. */
    private static final int MAX_REUSED_BYTES = 256 << 10;

    private final Class<T> type;
    private final AllowedClasses allowed;
    private final ClassShapes shapes;
    private final ClassLoader loader;
    private final Pool<Engine> engines = new Pool<>(() -> new Engine(UnaryOperator.identity()));
    private final Pool<Engine> sortingEngines = new Pool<>(() -> new Engine(CanonicalKeys::inOrder));

    FstCodec(Class<T> type, List<Class<?>> alsoAllowed) {
        this.type = type;
        allowed = new AllowedClasses(type, alsoAllowed);
        shapes = new ClassShapes(allowed.ownClasses());
        loader = Libraries.loaderFor(type, alsoAllowed);
    }

    @Override
    public byte[] encode(T value) {
        return encode(value, engines);
    }

    private byte[] encode(T value, Pool<Engine> pool) {
        T checked = type.cast(value);
        Engine engine = pool.take();
        try {
            return engine.encode(checked);
        } catch (Exception | StackOverflowError e) {
            throw Libraries.failure("FST cannot encode this " + type.getName(), e);
        } finally {
            pool.giveBack(engine);
        }
    }

    @Override
    public byte[] encodeKey(T key, Predicate<byte[]> isStored) {
        return CanonicalKeys.encode(this, type, key, rebuilt -> encode(rebuilt, sortingEngines), isStored);
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        ByteBuffer stored = ByteBuffer.wrap(bytes, offset, length);
        byte magic = length > HEADER_BYTES ? stored.get() : 0;
        int classCount = magic == MAGIC || magic == MAGIC_WITH_NANOS ? stored.getChar() : -1;
        if (classCount < 0 || stored.remaining() <= classCount * Long.BYTES) {
            throw new CodecException("the stored bytes were not written by Codecs.fst");
        }
        for (int i = 0; i < classCount; i++) {
            shapes.check(stored.getLong());
        }
        Engine engine = engines.take();
        try {
            return engine.decode(stored, magic == MAGIC_WITH_NANOS);
        } catch (Exception | StackOverflowError e) {
            throw Libraries.failure("FST cannot decode the stored " + type.getName(), e);
        } finally {
            engines.giveBack(engine);
        }
    }

    private boolean requireAllowed(Class<?> candidate) {
        if (!allowed.allows(candidate.getName())) {
            throw AllowedClasses.forbidden(candidate.getName());
        }
        return true;
    }

    /**
     * All of FST that one thread uses at a time. Threads must not share a configuration: it fills its caches of classes
     * and serializers without locks, so that one thread may see a class without its serializer.
     */
    private final class Engine {
        private final FSTConfiguration configuration = FSTConfiguration.createDefaultConfiguration();
        private final FstSerializers.Timestamps timestamps = new FstSerializers.Timestamps();
        // Each is null while in use, so that one that fails halfway is not used again.
        private @Nullable Writer idleWriter;
        private @Nullable Reader idleReader;

        Engine(UnaryOperator<Object> arrange) {
            configuration.setClassLoader(loader);
            configuration.setVerifier(FstCodec.this::requireAllowed);
            configuration.setSerializerRegistryDelegate(stored -> FstSerializers.forClass(stored, arrange));
            configuration.registerSerializer(Timestamp.class, timestamps, true);
        }

        byte[] encode(T value) throws IOException {
            Writer writer = idleWriter != null ? idleWriter : new Writer(configuration);
            idleWriter = null;
            timestamps.start(false);
            byte[] bytes = writer.encode(value, MAGIC);
            if (timestamps.droppedNanos()) {
                timestamps.start(true);
                bytes = writer.encode(value, MAGIC_WITH_NANOS);
            }
            idleWriter = bytes.length <= MAX_REUSED_BYTES ? writer : null;
            return bytes;
        }

        @SuppressWarnings("ByteBufferBackingArray") // It wraps the caller's array.
        T decode(ByteBuffer stored, boolean withNanos) throws IOException, ClassNotFoundException {
            Reader reader = idleReader != null ? idleReader : new Reader(configuration);
            idleReader = null;
            timestamps.start(withNanos);
            reader.resetForReuseCopyArray(stored.array(), stored.position(), stored.remaining());
            T value = Libraries.expect(type, reader.readObject());
            if (reader.getCodec().getInputPos() != stored.remaining()) {
                throw new CodecException("the stored bytes do not end where the " + type.getName() + " does");
            }
            idleReader = stored.remaining() <= MAX_REUSED_BYTES ? reader : null;
            return value;
        }
    }

    /** Notes the classes that it writes, and refuses what could not be read back. */
    private final class Writer extends FSTObjectOutput {
        private final Set<Class<?>> checked = new HashSet<>();
        private final List<Long> fingerprints = new ArrayList<>();
        private final IdentityHashMap<Object, Integer> unfinished = new IdentityHashMap<>();

        Writer(FSTConfiguration configuration) {
            super(configuration);
        }

        byte[] encode(Object value, byte magic) throws IOException {
            resetForReUse();
            fingerprints.clear();
            writeObject(value);
            ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + fingerprints.size() * Long.BYTES + getWritten());
            bytes.put(magic).putChar((char) fingerprints.size());
            fingerprints.forEach(bytes::putLong);
            return bytes.put(getBuffer(), 0, getWritten()).array();
        }

        @Override
        protected void objectWillBeWritten(Object object, int position) {
            if (object instanceof String) {
                return;
            }
            note(object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass());
            FstSerializers.requireExact(object);
            if (FstSerializers.isBuiltFromItsParts(object) && unfinished.put(object, position) != null) {
                throw new CodecException("a cycle must not lead back to a record or an immutable collection, as it does"
                        + " to this " + object.getClass().getName() + ": start from an ordinary object in the cycle");
            }
        }

        /** After a {@code writeReplace}, this is given the replacement. */
        @Override
        protected void objectHasBeenWritten(@Nullable Object object, int start, int end) {
            if (object != null && !(object instanceof String) && !(object instanceof Enum)) {
                note(object.getClass());
                if (!unfinished.isEmpty()) {
                    unfinished.remove(object);
                }
            }
        }

        private void note(Class<?> written) {
            if (!checked.contains(written) && requireAllowed(written)) {
                if (!AllowedClasses.isJdk(written) && !written.isEnum() && !written.isArray()) {
                    FstSerializers.requireExact(getConf().getClassInfo(written));
                }
                checked.add(written);
            }
            Long fingerprint = shapes.fingerprint(written);
            if (fingerprint != null && !fingerprints.contains(fingerprint)) {
                fingerprints.add(fingerprint);
            }
        }
    }

    /** FST's verifier misses the classes that FST itself registers, such as URL, so this checks again. */
    private final class Reader extends FSTObjectInput {
        private final Set<Class<?>> checked = new HashSet<>();

        Reader(FSTConfiguration configuration) {
            super(configuration);
        }

        @Override
        public FSTClazzInfo readClass() throws IOException, ClassNotFoundException {
            FSTClazzInfo info = super.readClass();
            Class<?> named = info.getClazz();
            if (!checked.contains(named) && requireAllowed(named)) {
                checked.add(named);
            }
            return info;
        }
    }
}
