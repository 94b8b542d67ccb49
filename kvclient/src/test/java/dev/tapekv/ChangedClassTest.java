package dev.tapekv;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import javax.tools.ToolProvider;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stores an object, compiles its class anew with a change, and reads it: the table of docs/codecs.md. */
class ChangedClassTest {
    private static final String ERROR = "error";
    private static final String SOURCE = """
            public class Account implements java.io.Serializable {
                enum Tier { %s }
                static class Home implements java.io.Serializable { %s; }
                Home home = new Home();
                Tier tier;
                %s
                public static Object sample() { Account a = new Account(); a.tier = Tier.GOLD; %s return a; }
                public String toString() { return tier + " " + %s; }
            }
            """;
    private static final Map<String, byte[]> STORED = new HashMap<>();

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        # change            | enum              | nested   | fields                                 | shows    | FST        | JSON         | Fory
        a method is added   | BASIC, GOLD       | int zip  | long a; int b; String s; void m() {}   | a+"/"+b  | GOLD 5000000000/2 | GOLD 5000000000/2 | GOLD 5000000000/2
        fields change place | BASIC, GOLD       | int zip  | String s; int b; long a;               | a+"/"+b  | GOLD 5000000000/2 | GOLD 5000000000/2 | GOLD 5000000000/2
        a field is added    | BASIC, GOLD       | int zip  | long a; int b; int aa; String s;       | b+"/"+aa | error      | GOLD 2/0     | GOLD 2/0
        a field is removed  | BASIC, GOLD       | int zip  | int b; String s;                       | b+s      | error      | error        | GOLD 2x
        a field is renamed  | BASIC, GOLD       | int zip  | long a; int c; String s;               | c        | error      | error        | GOLD 0
        int becomes long    | BASIC, GOLD       | int zip  | long a; long b; String s;              | b        | error      | GOLD 2       | GOLD 2
        long becomes int    | BASIC, GOLD       | int zip  | int a; int b; String s;                | a        | error      | error        | error
        text becomes number | BASIC, GOLD       | int zip  | long a; int b; int s;                  | s        | error      | error        | error
        text becomes list   | BASIC, GOLD       | int zip  | long a; int b; java.util.List<String> s; | s      | error      | error        | error
        text becomes object | BASIC, GOLD       | int zip  | long a; int b; Home s;                 | s        | error      | error        | error
        a constant is added | FREE, BASIC, GOLD | int zip  | long a; int b; String s;               | b        | error      | GOLD 2       | GOLD 2
        nested field added  | BASIC, GOLD       | int zip, floor | long a; int b; String s;         | home.zip | error      | GOLD 9       | GOLD 9
        """)
    void decodesCorrectlyOrFails(
            String change,
            String constants,
            String nested,
            String fields,
            String shows,
            String fst,
            String json,
            String fory)
            throws Exception {
        Map<String, Function<Class<?>, Codec<?>>> codecs =
                Map.of("fst", Codecs::fst, "json", Codecs::json, "fory", Codecs::fory);
        if (STORED.isEmpty()) {
            Class<?> old = compile(
                    "old",
                    SOURCE.formatted(
                            "BASIC, GOLD",
                            "int zip",
                            "long a; int b; String s;",
                            "a.a = 5_000_000_000L; a.b = 2; a.s = \"x\"; a.home.zip = 9;",
                            "b"));
            Object sample = old.getMethod("sample").invoke(null);
            codecs.forEach((name, codec) -> STORED.put(name, encode(codec.apply(old), sample)));
        }
        Class<?> changed = compile("new", SOURCE.formatted(constants, nested, fields, "", shows));
        SoftAssertions softly = new SoftAssertions();
        Map.of("fst", fst, "json", json, "fory", fory)
                .forEach((name, expected) -> softly.assertThat(
                                read(codecs.get(name).apply(changed), name))
                        .as(change + ", with " + name)
                        .isEqualTo(expected));
        softly.assertAll();
    }

    @SuppressWarnings("unchecked")
    private static <T> byte[] encode(Codec<T> codec, Object value) {
        return codec.encode((T) value);
    }

    private static String read(Codec<?> codec, String name) {
        try {
            return codec.decode(STORED.get(name)).toString();
        } catch (CodecException e) {
            assertThat(e).hasMessageContaining("Account");
            return ERROR;
        }
    }

    private Class<?> compile(String version, String source) throws IOException, ClassNotFoundException {
        Path classes = Files.createDirectory(folder.resolve(version));
        Path file = Files.writeString(classes.resolve("Account.java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-cp", "", file.toString()))
                .isZero();
        return new URLClassLoader(
                        new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())
                .loadClass("Account");
    }
}
