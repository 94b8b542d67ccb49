"""Transactions, and commands that touch no data."""

INTACT = ["config"]  # TapeKV checks a subcommand's arguments when it runs, not when it is queued.


def commands(g):
    return {
        **{name: (1, list) for name in ("unwatch", "discard", "time")},
        "multi": (0.3, list),
        "exec": (2, list),
        "ping": (1, lambda: g.maybe(g.value())),
        "echo": (1, lambda: [g.value()]),
        "config": (0.3, lambda: ["get", g.pick("databases", "DATABASE?", "proto-max-bulk-l*", "no-such")]),
        "nosuch": (0.3, lambda: g.some(lambda: [g.pick("a", "b c", "", "x" * 200)], 0, 3)),
    }


def same_time(comparison, command, ours, theirs):
    our, their = ours[1], theirs[1]
    return len(our) == 2 and abs(int(our[0][1]) - int(their[0][1])) <= 1 + comparison.longest_round_millis / 1000


def same_greeting(comparison, command, ours, theirs):
    """All but the server's name, its version, the connection's id and the modules."""
    return all(ours[1][i] == theirs[1][i] for i in range(len(theirs[1])) if i not in (1, 3, 7, 13))


AGREE = {"time": same_time, "hello": same_greeting}
