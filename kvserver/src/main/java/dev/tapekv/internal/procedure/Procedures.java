package dev.tapekv.internal.procedure;

import dev.tapekv.Procedure;
import dev.tapekv.internal.NotInstalledException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The installed procedures, by name. Immutable. */
public final class Procedures {
    public static final Procedures NONE = new Procedures(Map.of());
    static final int MAX_NAME_LENGTH = 64;

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1," + MAX_NAME_LENGTH + "}");

    private final Map<String, Procedure> byName;

    private Procedures(Map<String, Procedure> byName) {
        this.byName = byName;
    }

    /**
     * These, and one more.
     *
     * @throws IllegalArgumentException if the name is malformed or taken
     */
    public Procedures with(String name, Procedure procedure) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("a procedure's name is 1 to " + MAX_NAME_LENGTH
                    + " ASCII letters, digits, dots, hyphens and underscores, not '" + name + "'");
        }
        Map<String, Procedure> more = new TreeMap<>(byName);
        if (more.put(name, Objects.requireNonNull(procedure, "procedure")) != null) {
            throw new IllegalArgumentException("two procedures are named '" + name + "'");
        }
        return new Procedures(more);
    }

    public Procedure get(String name) {
        Procedure procedure = byName.get(name);
        if (procedure == null) {
            String shown = NAME.matcher(name).matches() ? "'" + name + "'" : "of that name";
            throw new NotInstalledException("no procedure " + shown + " is installed");
        }
        return procedure;
    }

    boolean isAtomic(String name) {
        return byName.get(name) instanceof Procedure.Atomic;
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    @Override
    public String toString() {
        return String.join(", ", byName.keySet());
    }
}
