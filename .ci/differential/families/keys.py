"""Keys of any type, and databases."""

from arguments import YEAR_2100_SECONDS
from replies import in_any_order, same_scan, text

MILLISECONDS_PER_UNIT = {b"ttl": 1000, b"expiretime": 1000, b"pttl": 1, b"pexpiretime": 1}
INTACT = ["scan", "object"]  # Without its COUNT, a scan ends at a cursor of the server's own.


def commands(g):
    some, pick = g.some, g.pick

    def key():
        return g.key(pick(None, g.shared_keys))

    def database():
        return g.integer() if g.chance(0.2) else pick(0, 0, 0, 0, 1, 15)

    def expire(form):
        return 3, lambda: [key(), g.expiry(form), *some(lambda: [g.word("nx", "xx", "gt", "lt")], 0, 2)]

    def scan_option():
        return pick([g.word("match"), g.pattern()], ["count", g.integer()],
                    ["type", g.word("string", "string", "hash", "zset", "bogus")])

    return {
        **{name: (3, lambda: [key()]) for name in ("type", "persist")},
        **{name: (2, lambda: [key()]) for name in ("ttl", "pttl", "expiretime", "pexpiretime")},
        **{name: (2, lambda: some(lambda: [key()], 1, 4)) for name in ("del", "unlink", "exists", "touch", "watch")},
        "expire": expire("ex"), "pexpire": expire("px"), "expireat": expire("exat"), "pexpireat": expire("pxat"),
        **{name: (2, lambda: [key(), key()]) for name in ("rename", "renamenx")},
        "copy": (3, lambda: [key(), key(), *some(lambda: pick([g.word("replace")], ["db", database()]), 0, 2)]),
        "move": (2, lambda: [key(), database()]),
        "select": (1, lambda: [database()]),
        "object": (1, lambda: [g.word("encoding"), key()]),
        "keys": (6, lambda: [g.pattern()]),
        "scan": (3, lambda: [pick(0, 0, 0, 0, "00", "x", -1, 2**64), *some(scan_option, 0, 2), "count", 1000]),
        **{name: (1, list) for name in ("randomkey", "dbsize")},
        **{name: (0.1, lambda: g.maybe(g.word("sync", "async"))) for name in ("flushdb", "flushall")},
    }


def contents(key):
    return [["pexpiretime", key], ["object", "encoding", key]]


def same_expiry(comparison, command, ours, theirs):
    """The servers set an expiry, and read it, at slightly different moments, unless a command named it outright."""
    name, our, their = command[0].lower(), int(ours[1]), int(theirs[1])
    unit = MILLISECONDS_PER_UNIT[name]
    outright = name.endswith(b"time") and 0 <= their * unit // 1000 - YEAR_2100_SECONDS < 600
    return not outright and our > 0 and abs(our - their) <= 2 + 2 * comparison.longest_round_millis / unit


def same_kind_of_encoding(comparison, command, ours, theirs):
    """The limits of packing differ."""
    kinds = [{b"int", b"embstr", b"raw"}, {b"intset", b"listpack", b"hashtable"}, {b"listpack", b"skiplist"},
             {b"listpack", b"quicklist"}]
    return any({text(ours), text(theirs)} <= kind for kind in kinds)


AGREE = {
    **{name.decode(): same_expiry for name in MILLISECONDS_PER_UNIT},
    "keys": in_any_order,
    "scan": same_scan,
    "randomkey": lambda comparison, command, ours, theirs: text(ours) in comparison.keys,
    "object": same_kind_of_encoding,
}
