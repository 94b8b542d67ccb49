package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.repair.DamageListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that a check found. A damaged place reads {@code file@offset}, and a key outside database 0 {@code (database)key}. */
final class RecordedDamage implements DamageListener {
    final List<String> places = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    final Map<String, Harm> harmed = new HashMap<>();

    @Override
    public void damage(String fileName, long offset, String what) {
        places.add(fileName + "@" + offset);
    }

    @Override
    public void note(String text) {
        notes.add(text);
    }

    @Override
    public void harmedKey(int database, byte[] key, Harm harm) {
        harmed.put((database == 0 ? "" : "(" + database + ")") + new String(key, UTF_8), harm);
    }
}
