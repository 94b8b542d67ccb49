package dev.tapekv.bench.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One quantity, measured for several contenders over several rounds: a bar chart in the report. Targets may be set
 * before or after measuring. A target whose subject was not measured is left out.
 */
public final class Metric {
    private final String title;
    private final Unit unit;
    private final Map<String, List<Double>> rounds = new LinkedHashMap<>();
    /** By what they demand, so that setting one twice does no harm. */
    private final Map<List<Object>, Supplier<Optional<Verdict>>> targets = new LinkedHashMap<>();

    Metric(String title, Unit unit) {
        this.title = title;
        this.unit = unit;
    }

    public String title() {
        return title;
    }

    public Unit unit() {
        return unit;
    }

    /** Adds one round's value. */
    public void add(String contender, double value) {
        if (!Double.isFinite(value)) {
            throw new IllegalArgumentException(title + ": " + contender + " measured " + value);
        }
        rounds.computeIfAbsent(contender, name -> new ArrayList<>()).add(value);
    }

    /** The subject's median must be at least (if lower is better: at most) {@code factor} times the best peer's. */
    public Metric target(String subject, double factor, String... peers) {
        return target(subject, factor, this, peers);
    }

    /** The same, with the peers' figures taken from another metric. */
    public Metric target(String subject, double factor, Metric other, String... peers) {
        targets.put(
                List.of(subject, factor, other, List.of(peers)),
                () -> sample(subject).map(ours -> compare(ours, factor, other, List.of(peers))));
        return this;
    }

    /** The subject's median must be at least (if lower is better: at most) {@code bound}. */
    public Metric limit(String subject, double bound) {
        targets.put(
                List.of(subject, bound),
                () -> sample(subject)
                        .map(ours -> new Verdict(
                                title,
                                subject,
                                boundWords() + unit.format(bound),
                                unit.format(ours.median()),
                                ours.median(),
                                judge(ours.median(), bound))));
        return this;
    }

    public Optional<Sample> sample(String contender) {
        return Optional.ofNullable(rounds.get(contender)).map(values -> new Sample(contender, List.copyOf(values)));
    }

    /** For each round, the subject's value over the other's: they took turns, so the machine's drift mostly cancels. */
    Optional<Sample> ratios(String subject, String other) {
        List<Double> ours = rounds.getOrDefault(subject, List.of());
        List<Double> theirs = rounds.getOrDefault(other, List.of());
        List<Double> ratios = IntStream.range(0, Math.min(ours.size(), theirs.size()))
                .filter(round -> theirs.get(round) != 0)
                .mapToObj(round -> ours.get(round) / theirs.get(round))
                .toList();
        return ratios.isEmpty() ? Optional.empty() : Optional.of(new Sample(subject, ratios));
    }

    /** The best first. */
    public List<Sample> samples() {
        Comparator<Sample> lowestFirst = Comparator.comparingDouble(Sample::median);
        return rounds.keySet().stream()
                .flatMap(contender -> sample(contender).stream())
                .sorted(unit.higherIsBetter() ? lowestFirst.reversed() : lowestFirst)
                .toList();
    }

    public List<Verdict> verdicts() {
        return targets.values().stream()
                .flatMap(target -> target.get().stream())
                .toList();
    }

    private Verdict compare(Sample ours, double factor, Metric other, List<String> peers) {
        String rivals = peers.size() == 1 ? peers.get(0) : "the best of " + String.join(" and ", peers);
        String where = other.title.equals(title) ? "" : " (" + other.title + ")";
        String goal = boundWords() + Unit.scaled(factor, "× ") + rivals + where;
        List<Sample> measured = other.samples().stream()
                .filter(sample -> peers.contains(sample.contender()))
                .toList();
        if (measured.isEmpty() || measured.get(0).median() == 0) {
            return new Verdict(title, ours.contender(), goal, "nothing to compare with", null, Verdict.Status.OPEN);
        }
        Sample best = measured.get(0);
        double ratio = ours.median() / best.median();
        Verdict.Status status = judge(ratio, factor);
        if (status == Verdict.Status.MET && measured.size() < peers.size()) {
            status = Verdict.Status.OPEN; // The peer that did not run may be the better one.
        }
        return new Verdict(title, ours.contender(), goal, Unit.scaled(ratio, "× ") + best.contender(), ratio, status);
    }

    private Verdict.Status judge(double value, double bound) {
        return (unit.higherIsBetter() ? value >= bound : value <= bound) ? Verdict.Status.MET : Verdict.Status.MISSED;
    }

    private String boundWords() {
        return unit.higherIsBetter() ? "at least " : "at most ";
    }
}
