package dev.tapekv.internal.command;

import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row of the {@link CommandTable}.
 *
 * @param name in lower case
 * @param arity the number of arguments with the name, or its negative for "at least", as Redis counts
 * @param since below this level a cluster refuses it, if it writes or is part of a transaction
 */
public record Command(
        String name, int arity, Access access, Keys keys, Handler handler, Set<Trait> traits, FeatureLevel since) {
    public Command(String name, int arity, Access access, Keys keys, Handler handler, Set<Trait> traits) {
        this(name, arity, access, keys, handler, traits, FeatureLevel.INITIAL);
    }

    /** What a command needs before it runs. */
    public enum Access {
        /** Touches no data, and needs no password. */
        OPEN,
        /** Touches no data. It runs without the store's lock. */
        NONE,
        READ,
        /** Its effect and reply depend on nothing but its arguments and the store, the store's time included. */
        WRITE
    }

    /** How a command departs from what its {@link Access} implies. */
    public enum Trait {
        /** It may be part of a transaction although it touches no data, since it never takes the store's lock. */
        QUEUEABLE,
        /** It may not be part of a transaction although it uses the store. */
        UNQUEUEABLE,
        /** It runs at once, between {@code MULTI} and {@code EXEC} too. */
        IMMEDIATE,
        /** A read that parks its connection, or leaves state in it, and so can run nowhere else. */
        NEEDS_CONNECTION,
        /** A subscriber may send it in RESP2 too, where other replies could not be told from messages. */
        WHILE_SUBSCRIBED
    }

    /**
     * Which arguments are keys: those at fixed positions, where a negative {@code last} counts from the end, or those that
     * {@code finder} picks out. A command that uses the store and declares none may touch any key.
     */
    public record Keys(
            int first, int last, int step, @Nullable Function<Request, List<Slice>> finder) {
        public static final Keys NONE = new Keys(0, 0, 0);
        public static final Keys FIRST = new Keys(1, 1, 1);
        public static final Keys ALL = new Keys(1, -1, 1);
        public static final Keys PAIRS = new Keys(1, -1, 2);

        public Keys(int first, int last, int step) {
            this(first, last, step, null);
        }

        /** The finder may throw a {@code CommandException} for malformed arguments. */
        public static Keys foundBy(Function<Request, List<Slice>> finder) {
            return new Keys(0, 0, 0, finder);
        }

        public boolean areFixed() {
            return step != 0;
        }

        /** The keys of a request that has the right number of arguments. */
        public List<Slice> of(Request request) {
            return finder != null
                    ? finder.apply(request)
                    : IntStream.iterate(first, i -> i < end(request), i -> i + step)
                            .mapToObj(request::arg)
                            .toList();
        }

        /** The index after the last key at a fixed position. */
        public int end(Request request) {
            if (step == 0) {
                return 0;
            }
            return last < 0 ? request.count() + last + 1 : Math.min(last + 1, request.count());
        }
    }

    /** Writes exactly one reply, or parks. If it throws, what it wrote is replaced by an error. */
    @FunctionalInterface
    public interface Handler {
        void run(CommandContext call);
    }

    public boolean accepts(int argumentCount) {
        return accepts(arity, argumentCount);
    }

    public static boolean accepts(int arity, int argumentCount) {
        return arity < 0 ? argumentCount >= -arity : argumentCount == arity;
    }

    public boolean usesStore() {
        return access == Access.READ || access == Access.WRITE;
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public boolean isQueueable() {
        return (usesStore() && !has(Trait.UNQUEUEABLE)) || has(Trait.QUEUEABLE);
    }

    public String upperCaseName() {
        return name.toUpperCase(Locale.ROOT);
    }
}
