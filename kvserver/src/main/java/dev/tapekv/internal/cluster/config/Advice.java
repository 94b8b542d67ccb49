package dev.tapekv.internal.cluster.config;

/** What several messages tell the operator to do. */
public final class Advice {
    private Advice() {}

    public static String replace(String id) {
        return "run 'tapekv cluster remove " + id + "', start it with an empty folder, and run 'tapekv cluster add'";
    }
}
