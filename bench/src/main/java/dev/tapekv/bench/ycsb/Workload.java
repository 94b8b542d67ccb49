package dev.tapekv.bench.ycsb;

import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** YCSB's core workloads, in the order that it advises for one store: those that insert come last. */
enum Workload {
    A("half reads, half updates", "zipfian", Map.of("read", 0.5, "update", 0.5)),
    B("95% reads, 5% updates", "zipfian", Map.of("read", 0.95, "update", 0.05)),
    C("reads", "zipfian", Map.of("read", 1.0)),
    F("half reads, half read-modify-writes", "zipfian", Map.of("read", 0.5, "readmodifywrite", 0.5)),
    D("95% reads of the latest, 5% inserts", "latest", Map.of("read", 0.95, "insert", 0.05)),
    E("95% scans of 1 to 100, 5% inserts", "zipfian", Map.of("scan", 0.95, "insert", 0.05));

    private final String mix;
    private final String distribution;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of
    private final Map<String, Double> proportions;

    Workload(String mix, String distribution, Map<String, Double> proportions) {
        this.mix = mix;
        this.distribution = distribution;
        this.proportions = proportions;
    }

    String caseName() {
        return name().toLowerCase(Locale.ROOT);
    }

    String title() {
        return name() + ": " + mix;
    }

    /** For YCSB's {@code CoreWorkload}. */
    Properties properties(long records, int fieldBytes) {
        Properties properties = new Properties();
        properties.setProperty("recordcount", Long.toString(records));
        properties.setProperty("operationcount", Long.toString(records));
        properties.setProperty("fieldcount", Integer.toString(Binding.FIELDS));
        properties.setProperty("fieldlength", Integer.toString(fieldBytes));
        properties.setProperty("zeropadding", Integer.toString(Binding.KEY_DIGITS));
        properties.setProperty("requestdistribution", distribution);
        properties.setProperty("maxscanlength", "100");
        properties.setProperty("readproportion", "0");
        properties.setProperty("updateproportion", "0");
        proportions.forEach((operation, share) -> properties.setProperty(operation + "proportion", share.toString()));
        return properties;
    }
}
