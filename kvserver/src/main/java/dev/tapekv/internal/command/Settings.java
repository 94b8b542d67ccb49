package dev.tapekv.internal.command;

import dev.tapekv.internal.protocol.CommandException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What {@code CONFIG} reads and changes. It is filled before the server starts; then only the actor may use it. */
public final class Settings {
    private record Setting(Supplier<String> getter, Consumer<String> setter) {}

    private final Map<String, Setting> settings = new TreeMap<>();

    /** Adds one that cannot change. Setting it to what it is succeeds, since tools do that to be sure. */
    public void add(String name, Object value) {
        add(name, value::toString, wanted -> {
            if (!wanted.equalsIgnoreCase(value.toString())) {
                throw new IllegalArgumentException("can't set immutable config");
            }
        });
    }

    /** Replaces any of that name. The setter refuses a value with an {@link IllegalArgumentException} that says why. */
    public void add(String name, Supplier<String> getter, Consumer<String> setter) {
        settings.put(name, new Setting(getter, setter));
    }

    public String get(String name) {
        return find(name).getter().get();
    }

    public SortedMap<String, String> values() {
        SortedMap<String, String> values = new TreeMap<>();
        settings.forEach((name, setting) -> values.put(name, setting.getter().get()));
        return values;
    }

    /** Makes all of the changes, or throws a {@link CommandException} and makes none. */
    public void set(Map<String, String> changes) {
        changes.keySet().forEach(this::find);
        Deque<Runnable> undo = new ArrayDeque<>();
        changes.forEach((name, value) -> {
            Setting setting = find(name);
            String before = setting.getter().get();
            try {
                setting.setter().accept(value);
            } catch (IllegalArgumentException e) {
                undo.forEach(Runnable::run);
                throw new CommandException(
                        "ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + e.getMessage());
            }
            undo.push(() -> setting.setter().accept(before));
        });
    }

    /** For a setter. */
    public static long parseNumber(String text, long min, long max) {
        if (!text.matches("-?[0-9]{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw new IllegalArgumentException("argument must be between " + min + " and " + max + " inclusive");
        }
        return Long.parseLong(text);
    }

    private Setting find(String name) {
        Setting setting = settings.get(name);
        if (setting == null) {
            throw new CommandException("ERR Unknown option or number of arguments for CONFIG SET - '" + name + "'");
        }
        return setting;
    }
}
