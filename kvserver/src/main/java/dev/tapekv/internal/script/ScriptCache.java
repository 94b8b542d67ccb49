package dev.tapekv.internal.script;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The scripts that {@code EVALSHA} can name. Those that were loaded are kept apart from those that were merely run, so that a
 * client that makes up a script for each call cannot push them out. A full half drops what was used least recently.
 */
final class ScriptCache {
    static final long MAX_BYTES_EACH = 8 << 20;

    private final Half loaded = new Half();
    private final Half evaluated = new Half();

    @Nullable
    Script find(String sha) {
        Script script = loaded.scripts.get(sha);
        return script != null ? script : evaluated.scripts.get(sha);
    }

    void addLoaded(Script script) {
        loaded.add(script);
    }

    void addEvaluated(Script script) {
        evaluated.add(script);
    }

    void clear() {
        loaded.clear();
        evaluated.clear();
    }

    private static final class Half {
        final Map<String, Script> scripts = new LinkedHashMap<>(16, 0.75f, true);
        long bytes;

        void add(Script script) {
            if (scripts.putIfAbsent(script.sha(), script) == null) {
                bytes += script.heapBytes();
            }
            for (Iterator<Script> oldest = scripts.values().iterator(); bytes > MAX_BYTES_EACH; oldest.remove()) {
                bytes -= oldest.next().heapBytes();
            }
        }

        void clear() {
            scripts.clear();
            bytes = 0;
        }
    }
}
