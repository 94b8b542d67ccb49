package dev.tapekv.bench.engines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import net.openhft.chronicle.map.ChronicleMap;

/** Sized exactly, told that keys and values have constant sizes, and read with {@code getUsing} into a reused array. */
final class ChronicleEngine implements Engine, Engine.Session {
    static final List<String> JVM_OPTIONS = List.of(
            "-Dchronicle.analytics.disable=true",
            "-Dchronicle.announcer.disable=true",
            "-Ddisable.resource.warning=true",
            "-Djvm.resource.tracing=false",
            "--enable-native-access=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.util=ALL-UNNAMED",
            "--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED",
            "--add-opens=jdk.compiler/com.sun.tools.javac=ALL-UNNAMED",
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

    private final ChronicleMap<byte[], byte[]> map;

    ChronicleEngine(Path folder, int entries) throws IOException {
        map = ChronicleMap.of(byte[].class, byte[].class)
                .entries(entries)
                .constantKeySizeBySample(new byte[KEY_BYTES])
                .constantValueSizeBySample(new byte[VALUE_BYTES])
                .putReturnsNull(true)
                .createPersistedTo(folder.resolve("map.dat").toFile());
    }

    @Override
    public Session newSession() {
        return this;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(key, value);
    }

    @Override
    public boolean get(byte[] key, byte[] value) {
        return map.getUsing(key, value) != null;
    }

    @Override
    public void close() {
        map.close();
    }
}
