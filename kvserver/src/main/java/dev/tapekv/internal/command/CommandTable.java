package dev.tapekv.internal.command;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.Command.Trait;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every command that the server knows. It is filled before the server starts, and only read afterwards. */
public final class CommandTable {
    static final int SLOT_COUNT = 1024;

    private final @Nullable Command[] slots = new Command[SLOT_COUNT];
    private final long[] prefixes = new long[SLOT_COUNT];
    private final List<Command> commands = new ArrayList<>();
    private final @Nullable Variant[] variants = new Variant[SLOT_COUNT];

    private record Variant(Command row, Predicate<Request> applies) {}

    public void add(String name, int arity, Access access, Keys keys, Handler handler, Trait... traits) {
        add(FeatureLevel.INITIAL, name, arity, access, keys, handler, traits);
    }

    /** For a command that the first release lacks. */
    public void add(
            FeatureLevel since, String name, int arity, Access access, Keys keys, Handler handler, Trait... traits) {
        if (commands.stream().anyMatch(known -> known.name().equals(name))) {
            throw new IllegalArgumentException("the command " + name + " is declared twice");
        }
        Command command = new Command(name, arity, access, keys, handler, Set.of(traits), since);
        long prefix = Request.of(List.of(name.getBytes(US_ASCII))).lowerCasePrefix(0);
        int slot = homeSlot(prefix);
        while (slots[slot] != null) {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = command;
        prefixes[slot] = prefix;
        commands.add(command);
    }

    /** Gives a command of the table another row, for the requests that {@code applies} picks. */
    public void addVariant(Command variant, Predicate<Request> applies) {
        int slot = slotOf(Request.of(List.of(variant.name().getBytes(US_ASCII))), 0);
        if (slots[slot] == null || variants[slot] != null) {
            throw new IllegalArgumentException("the command " + variant.name() + " is missing, or has a variant");
        }
        variants[slot] = new Variant(variant, applies);
    }

    /** The row that runs a request. */
    public @Nullable Command resolve(Request request) {
        return resolve(slotOf(request, 0), request);
    }

    public @Nullable Command resolve(int slot, Request request) {
        Variant variant = variants[slot];
        return variant != null && variant.applies.test(request) ? variant.row : slots[slot];
    }

    /** The command that an argument names, in any case. */
    public @Nullable Command find(Request request, int index) {
        return slots[slotOf(request, index)];
    }

    public @Nullable Command at(int slot) {
        return slots[slot];
    }

    /** A number below {@link #SLOT_COUNT} that is the named command's own. For an unknown name, that of an empty slot. */
    public int slotOf(Request request, int index) {
        long prefix = request.lowerCasePrefix(index);
        boolean isWholeName = request.length(index) <= Request.PREFIX_BYTES;
        for (int slot = homeSlot(prefix); ; slot = (slot + 1) % SLOT_COUNT) {
            Command command = slots[slot];
            if (command == null || (prefixes[slot] == prefix && (isWholeName || request.is(index, command.name())))) {
                return slot;
            }
        }
    }

    public List<Command> all() {
        return Collections.unmodifiableList(commands);
    }

    private static int homeSlot(long prefix) {
        return (int) ((prefix * 0x9E37_79B9_7F4A_7C15L) >>> 40) & (SLOT_COUNT - 1);
    }
}
