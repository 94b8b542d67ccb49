package dev.tapekv.internal.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.remote.Address;
import dev.tapekv.internal.remote.CommandSocket;
import dev.tapekv.internal.server.PasswordFile;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.transfer.KeyReader;
import dev.tapekv.internal.transfer.PieceSink;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The running Redis or Valkey that {@code import --from} copies. */
final class RedisSource {
    private static final int DEFAULT_PORT = 6379;
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Pattern FORM = Pattern.compile(
            "(?:redis|valkey)(?<tls>s)?://(?:(?<user>[^:@]*)(?::(?<password>.*))?@)?"
                    + "(?:(?<name>[\\w.-]+)|\\[(?<ipv6>[\\w:.%]+)])(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?");
    private static final Pattern FIELD_EXPIRIES = Pattern.compile("(subexpiry|keys_with_volatile_items)=[1-9]");

    @Option(
            names = "--from",
            paramLabel = "URL",
            description =
                    "Copy a running Redis or Valkey: redis://[USER[:PASSWORD]@]HOST[:PORT][/DB], or rediss:// for TLS.")
    @Nullable
    String url;

    @Option(
            names = "--from-password-file",
            paramLabel = "FILE",
            description = "A file that holds that server's password.")
    @Nullable
    Path passwordFile;

    @Option(names = "--from-tls-ca", paramLabel = "PEM", description = "Trust these certificates for that server.")
    @Nullable
    Path tlsCa;

    /** @param onTotal is told how many keys there are, before the first */
    void copy(ToolCommand tool, PieceSink sink, SkippedKeys skips, LongConsumer onTotal) throws IOException {
        Matcher parts = FORM.matcher(Objects.requireNonNull(url).strip());
        // The URL is not quoted: it may hold a password.
        if (!parts.matches() || portIn(parts) > 0xFFFF || (tlsCa != null && parts.group("tls") == null)) {
            throw tool.wrongUsage("--from takes redis://HOST:PORT, or rediss:// for TLS, which --from-tls-ca needs");
        }
        try (CommandSocket socket = connect(parts)) {
            KeyReader reader = new KeyReader(socket, sink, skips);
            checkKind(tool, reader);
            Map<Integer, Long> databases = reader.databases();
            if (parts.group("database") != null) {
                databases.keySet().retainAll(Set.of(Integer.valueOf(parts.group("database"))));
            }
            onTotal.accept(databases.values().stream().mapToLong(size -> size).sum());
            for (Map.Entry<Integer, Long> database : databases.entrySet()) {
                if (database.getKey() < Spaces.DATABASES) {
                    reader.readDatabase(database.getKey(), new byte[0]);
                } else {
                    skips.skipped(database.getValue(), "database " + database.getKey(), "TapeKV has 0 to 15");
                }
            }
        }
    }

    private static int portIn(Matcher parts) {
        return parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
    }

    private CommandSocket connect(Matcher parts) throws IOException {
        Address address = new Address(
                parts.group(parts.group("name") == null ? "ipv6" : "name"), portIn(parts), parts.group("tls") != null);
        String user = decoded(parts.group("user"));
        String inUrl = decoded(parts.group("password"));
        if (parts.group("password") == null && passwordFile == null) {
            inUrl = user; // As redis-cli reads redis://PASSWORD@HOST.
            user = "";
        }
        byte[] password =
                passwordFile != null ? PasswordFile.read(passwordFile) : inUrl.isEmpty() ? null : inUrl.getBytes(UTF_8);
        try {
            return new CommandSocket(List.of(address), user.isEmpty() ? "default" : user, password, tlsCa, TIMEOUT);
        } catch (TapeKvException e) {
            throw new TapeKvException(String.valueOf(e.getMessage()).replaceAll("tapekv(s?://)", "redis$1"), e);
        }
    }

    private static String decoded(@Nullable String part) {
        return part == null
                ? ""
                : URLDecoder.decode(part.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    }

    private static void checkKind(ToolCommand tool, KeyReader reader) throws IOException {
        if (reader.info("server").contains("tapekv_version:")) { // It may be the target, whose keys would be lost.
            throw new TapeKvException("--from names a TapeKV; copy that with 'tapekv export | tapekv import -'");
        }
        if (reader.info("cluster").contains("cluster_enabled:1")) {
            tool.warn("that server is one node of a cluster; import from each of its primaries");
        }
        if (FIELD_EXPIRIES.matcher(reader.info("keyspace")).find()) {
            tool.warn("some fields of hashes have expiries of their own, which TapeKV lacks; those fields will stay");
        }
    }
}
