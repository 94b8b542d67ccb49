package dev.tapekv.internal.cli.serve;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Sets up {@code java.util.logging} for {@code serve}: a line on stderr for each event, with its time and level. */
public final class ServerLog {
    private static final String TIME_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";

    private ServerLog() {}

    /** Must come before the first use of a logger. */
    static void install() {
        System.getProperties().putIfAbsent("java.util.logging.manager", LastingManager.class.getName());
        // Ratis logs through SLF4J.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", TIME_PATTERN);
        // This also makes the handlers, which the JDK would no longer do once the JVM is stopping.
        Handler[] handlers = Logger.getLogger("").getHandlers();
        if (System.getProperty("java.util.logging.config.file") == null) {
            for (Handler handler : handlers) {
                handler.setFormatter(new LineFormatter());
            }
        }
    }

    static void info(String line) {
        Logger.getLogger(ServerLog.class.getName()).info(line);
    }

    static void warn(String line) {
        Logger.getLogger(ServerLog.class.getName()).warning(line);
    }

    /** The JDK's own drops its handlers at SIGTERM, and with them whatever goes wrong while the store closes. */
    public static final class LastingManager extends LogManager {
        @Override
        public void reset() {}
    }

    static final class LineFormatter extends Formatter {
        private final DateTimeFormatter time =
                DateTimeFormatter.ofPattern(TIME_PATTERN, Locale.ROOT).withZone(ZoneOffset.UTC);

        @Override
        public String format(LogRecord event) {
            String level = event.getLevel().equals(Level.SEVERE)
                    ? "error"
                    : event.getLevel().getName().toLowerCase(Locale.ROOT);
            StringWriter text = new StringWriter();
            PrintWriter lines = new PrintWriter(text);
            lines.println(time.format(event.getInstant()) + " " + level + ": "
                    + String.valueOf(formatMessage(event)).replaceAll("\\p{Cntrl}+", " "));
            if (event.getThrown() != null) {
                event.getThrown().printStackTrace(lines);
            }
            return text.toString();
        }
    }
}
