"""No command here depends on the time: ids are given, and an entry is idle either briefly or for hours."""

from arguments import MAX, NOT_INTEGERS
from replies import pairs, text

KEYS = [b"x0"]
# Only these have consumer groups, since a change to a group sets off a WATCH in TapeKV, and none in Valkey.
PRIVATE_KEYS = [b"x1", b"x2", b"x3", b"x-string"]
# Inside MULTI, TapeKV checks a subcommand's arguments later than Valkey does.
INTACT = ["set private", "del stream", "rename stream", "copy stream", "xgroup create", "xgroup setid", "xgroup destroy",
          "xgroup consumer", "xinfo stream", "xinfo groups", "xinfo consumers"]
HOURS = 10**7
CLOCK_SLACK_MILLIS = 60_000
LAST = 2**64 - 1
MALFORMED_IDS = ["", "x", "1-", "-1", "1-2-3", "1-x", "1.5", "(", "((1", "(-", "(+", "*-1", "١", LAST + 1,
                 f"1-{LAST + 1}", "1" * 128, "-", "+", "$", ">", "1-*"]


def close_in_time(ours, theirs):
    return ours == theirs or ours[0] == theirs[0] == b":" and abs(int(ours[1]) - int(theirs[1])) < CLOCK_SLACK_MILLIS


def same_rows(ours, theirs, time_column):
    return len(ours) == len(theirs) and all(
        len(our[1]) == len(their[1]) and all(
            close_in_time(*cells) if column == time_column % len(our[1]) else cells[0] == cells[1]
            for column, cells in enumerate(zip(our[1], their[1])))
        for our, their in zip(ours, theirs))


def same_pending(comparison, command, ours, theirs):
    return len(command) > 3 and same_rows(ours[1], theirs[1], 2)


def same_field(name, ours, theirs):
    if name.startswith(b"radix-tree"):
        return True
    if name in (b"idle", b"inactive", b"seen-time", b"active-time"):
        return close_in_time(ours, theirs) and (ours[1] == b"-1") == (theirs[1] == b"-1")
    if ours[0] == theirs[0] == b"*" and name == b"pending":
        return same_rows(ours[1], theirs[1], -2)
    if ours[0] == theirs[0] == b"*" and name in (b"groups", b"consumers"):
        return same_descriptions(ours, theirs)
    return ours == theirs


def same_description(ours, theirs):
    return ours[0] == theirs[0] and len(ours[1]) == len(theirs[1]) and all(
        name == their_name and same_field(text(name), our, their)
        for (name, our), (their_name, their) in zip(pairs(ours[1]), pairs(theirs[1])))


def same_descriptions(ours, theirs):
    return len(ours[1]) == len(theirs[1]) and all(map(same_description, ours[1], theirs[1]))


def same_info(comparison, command, ours, theirs):
    return (same_description if command[1].lower() == b"stream" else same_descriptions)(ours, theirs)


AGREE = {"xpending": same_pending, "xinfo": same_info}


def commands(g):
    clock = [1]

    def own():
        return g.pick(b"x1", b"x1", b"x2", b"x3") if g.chance(0.97) else b"x-string"

    def key():
        return own() if g.chance(0.85) else g.key(KEYS)

    def group():
        return "g" if g.chance(0.75) else g.pick("h", "é" * 40, "")

    def consumer():
        return g.pick("c", "c", "d", "", b"\0\xff")

    def entry_id():
        if g.chance(0.04):
            return g.pick(*MALFORMED_IDS, 0, "0-0", "0-1", "007-01", "+5")
        millis = max(0, clock[0] + 1 - int(g.random.expovariate(g.pick(0.3, 0.03))))
        return g.pick(millis, f"{millis}-0", f"{millis}-0", f"{millis}-1")

    def new_id():
        if g.chance(0.002):
            return g.pick(f"{LAST}-{LAST}", f"{LAST}-*", f"{MAX + 1}-5")
        clock[0] += g.chance(0.4)
        return entry_id() if g.chance(0.1) else g.pick(f"{clock[0]}-*", f"{clock[0]}-*", clock[0], f"{clock[0]}-{LAST}")

    def ids():
        return g.some(lambda: [entry_id()], 1, 6)

    def bound(usual):
        return g.pick(usual, usual, entry_id(), f"({entry_id()}", g.pick(f"({LAST}-{LAST}", "(0-0", entry_id()))

    def trimming():
        # Where an approximate trim stops depends on the layout, unless it takes all entries or none.
        return g.pick([g.word("maxlen"), *g.maybe("="), g.pick(g.count(), 20, 50, 50, 50)],
                      [g.word("minid"), *g.maybe("="), entry_id()],
                      ["maxlen", "~", g.pick(10**6, -1), *g.maybe(g.word("limit"), g.count())],
                      g.pick(["maxlen", "~", 0], ["limit", g.count()], ["maxlen", 30, "limit", 0],
                             ["minid", "~", 0], ["minid", 0, "maxlen", 9]))

    def add():
        options = [*(trimming() if g.chance(0.1) else []), *([g.word("nomkstream")] if g.chance(0.1) else [])]
        return [key(), *options, new_id(), *g.some(lambda: [g.pick("f", g.member()), g.value()], 1, 3)]

    def read(make_key, usual_id):
        keys = g.some(lambda: [make_key()], 1, g.pick(1, 1, 3))
        options = [*g.maybe(g.word("count"), g.count()),
                   *([g.word("block"), g.pick(1, 1, -1, "x", "0.5", MAX)] if g.chance(0.05) else []),
                   *(g.pick(["noack"], ["noack"], ["group", "g", "c"]) if g.chance(0.1) else [])]
        # Valkey also has "+", which Redis 7.2 has not.
        starts = [g.pick(usual_id, usual_id, 0, entry_id()) for _ in keys]
        return [*options, g.word("streams"), *keys, *("x" if start == "+" else start for start in starts)]

    def entries_read():
        return [g.word("entriesread"), g.count()] if g.chance(0.3) else []

    def position():
        return g.pick("$", 0, 0, entry_id())

    def min_idle():
        return g.pick(0, 0, 0, -5, HOURS // 2, g.pick(*NOT_INTEGERS, MAX))

    def claim_option():
        return g.pick([g.word("force")], [g.word("justid")], [g.word("idle"), g.pick(HOURS, -HOURS, "x")],
                      [g.word("time"), g.pick(1000, -1, MAX, "x")], [g.word("retrycount"), g.count()],
                      [g.word("lastid"), entry_id()])

    def set_id_option():
        return g.pick([g.word("entriesadded"), g.pick(g.count(), 1000)], [g.word("maxdeletedid"), entry_id()])

    def count():
        return g.maybe(g.word("count"), g.count())

    return {
        "xadd": (20, add),
        "xdel": (2, lambda: [key(), *ids()]),
        "xtrim": (1, lambda: [key(), *trimming()]),
        "xsetid": (1, lambda: [own(), entry_id(), *g.some(set_id_option, 0, 2)]),
        "xlen": (1, lambda: [key()]),
        "xrange": (2, lambda: [key(), bound("-"), bound("+"), *count()]),
        "xrevrange": (2, lambda: [key(), bound("+"), bound("-"), *count()]),
        "xread": (3, lambda: read(key, "$")),
        "xreadgroup": (8, lambda: [g.word("group"), group(), consumer(), *read(own, ">")]),
        "xgroup create": (2, lambda: [g.word("create"), own(), group(), position(), *g.maybe("mkstream"), *entries_read()]),
        "xgroup setid": (1, lambda: [g.word("setid"), own(), group(), position(), *entries_read()]),
        "xgroup destroy": (0.2, lambda: [g.word("destroy"), own(), group()]),
        "xgroup consumer": (1, lambda: [g.word("createconsumer", "delconsumer"), own(), group(), consumer()]),
        "xack": (3, lambda: [own(), group(), *ids()]),
        "xpending": (1, lambda: [own(), group()]),
        "xpending range": (2, lambda: [own(), group(), *g.maybe(g.word("idle"), min_idle()), bound("-"), bound("+"),
                                       g.count(), *g.maybe(consumer())]),
        "xclaim": (3, lambda: [own(), group(), consumer(), min_idle(), *ids(), *g.some(claim_option, 0, 3)]),
        "xautoclaim": (2, lambda: [own(), group(), consumer(), min_idle(), bound("-"), *count(), *g.maybe("justid")]),
        "xinfo stream": (2, lambda: [g.word("stream"), key(), *g.maybe(g.word("full"), *count())]),
        "xinfo groups": (3, lambda: [g.word("groups"), own()]),
        "xinfo consumers": (1, lambda: [g.word("consumers"), own(), group()]),
        "set private": (0.1, lambda: [b"x-string", "v"]),
        "del stream": (0.1, lambda: [own()]),
        "rename stream": (0.03, lambda: [b"x2", b"x3"]),
        "copy stream": (0.05, lambda: [b"x1", b"x3", "replace"]),
    }


def contents(key):
    return [["xinfo", "stream", key, "full", "count", 0]]
