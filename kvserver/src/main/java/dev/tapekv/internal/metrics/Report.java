package dev.tapekv.internal.metrics;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The server's figures at one moment, gathered once and printed for Prometheus or for INFO. Names follow Prometheus's
 * rules, without the {@code tapekv_} prefix: base units, and {@code _total} on a counter.
 */
public final class Report {
    private static final String PREFIX = "tapekv_";
    private static final List<Quantile> QUANTILES = List.of(
            new Quantile("0.5", "p50", 50),
            new Quantile("0.99", "p99", 99),
            new Quantile("0.999", "p999", 99.9),
            new Quantile("1", "max", 100));

    private record Quantile(String label, String infoName, double percentile) {}

    private record Sample(String series, @Nullable String infoName, double value) {}

    private record Family(String type, String help, List<Sample> samples) {}

    private final Map<String, Family> families;
    private final List<String> labels;
    private final String infoPrefix;

    Report() {
        this(new LinkedHashMap<>(), List.of(), "");
    }

    private Report(Map<String, Family> families, List<String> labels, String infoPrefix) {
        this.families = families;
        this.labels = labels;
        this.infoPrefix = infoPrefix;
    }

    /** A view that adds its figures to this report under a label. INFO puts the label's value before their names. */
    public Report labelled(String label, String value) {
        return new Report(families, withLabel(label, value), infoPrefix + value.replaceAll("\\W", "_") + "_");
    }

    public void counter(String name, String help, long value) {
        add(family(name, "counter", help), name, (double) value);
    }

    public void gauge(String name, String help, long value) {
        add(family(name, "gauge", help), name, (double) value);
    }

    /** A counter of time, shown in seconds. */
    void totalTime(String name, String help, long nanos) {
        add(family(name, "counter", help), name, nanos / 1e9);
    }

    /** A gauge of time, shown in seconds. */
    public void time(String name, String help, long nanos) {
        add(family(name, "gauge", help), name, nanos / 1e9);
    }

    void summary(String name, String help, Histogram recentNanos, double sumSeconds, long count) {
        List<Sample> samples = family(name, "summary", help);
        for (Quantile quantile : QUANTILES) {
            double seconds = recentNanos.getTotalCount() == 0
                    ? Double.NaN
                    : recentNanos.getValueAtPercentile(quantile.percentile()) / 1e9;
            String series = series(name, withLabel("quantile", quantile.label()));
            samples.add(new Sample(series, infoPrefix + name + "_" + quantile.infoName(), seconds));
        }
        add(samples, name + "_sum", sumSeconds);
        add(samples, name + "_count", (double) count);
    }

    /** Only for Prometheus: INFO has the quantiles. */
    void histogram(String name, String help, LatencyBuckets buckets, double sumSeconds) {
        List<Sample> samples = family(name, "histogram", help);
        long[] bounds = LatencyBuckets.BOUNDS_NANOS;
        double count = 0;
        for (int i = 0; i <= bounds.length; i++) {
            count += (double) buckets.count(i);
            String bound = i < bounds.length ? format(bounds[i] / 1e9) : "+Inf";
            samples.add(new Sample(series(name + "_bucket", withLabel("le", bound)), null, count));
        }
        samples.add(new Sample(series(name + "_sum", labels), null, sumSeconds));
        samples.add(new Sample(series(name + "_count", labels), null, count));
    }

    /** Prometheus's text format, version 0.0.4. */
    public String toPrometheus() {
        StringBuilder text = new StringBuilder();
        families.forEach((name, family) -> {
            text.append("# HELP " + PREFIX + name + " " + family.help() + "\n");
            text.append("# TYPE " + PREFIX + name + " " + family.type() + "\n");
            family.samples().forEach(sample -> text.append(sample.series() + " " + format(sample.value()) + "\n"));
        });
        return text.toString();
    }

    /** The same figures as fields of INFO, where a quantile of no requests is 0. */
    public Map<String, String> toInfoFields() {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Family family : families.values()) {
            for (Sample sample : family.samples()) {
                if (sample.infoName() != null) {
                    fields.put(sample.infoName(), Double.isNaN(sample.value()) ? "0" : format(sample.value()));
                }
            }
        }
        return fields;
    }

    private List<Sample> family(String name, String type, String help) {
        return families.computeIfAbsent(name, unused -> new Family(type, help, new ArrayList<>()))
                .samples();
    }

    private void add(List<Sample> samples, String name, double value) {
        samples.add(new Sample(series(name, labels), infoPrefix + name, value));
    }

    private List<String> withLabel(String label, String value) {
        String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        List<String> more = new ArrayList<>(labels);
        more.add(label + "=\"" + escaped + "\"");
        return more;
    }

    private static String series(String name, List<String> labels) {
        return PREFIX + name + (labels.isEmpty() ? "" : "{" + String.join(",", labels) + "}");
    }

    private static String format(double value) {
        return Double.isNaN(value)
                ? "NaN"
                : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
