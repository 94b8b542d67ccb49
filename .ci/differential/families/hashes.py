from members import check_scan_and_picks, random_arguments, scan_arguments
from replies import in_any_order, pairs_in_any_order, same_scan, same_shape

KEYS = [b"h1", b"h2", b"h3"]
INTACT = ["hscan"]
AGREE = {"hgetall": pairs_in_any_order, "hkeys": in_any_order, "hvals": in_any_order, "hrandfield": same_shape,
         "hscan": same_scan}


def commands(g):
    def key():
        return g.key(KEYS)

    return {
        **{name: (5, lambda: [key(), *g.members(lambda: [g.member(), g.value()])]) for name in ("hset", "hmset")},
        "hsetnx": (2, lambda: [key(), g.member(), g.value()]),
        "hdel": (8, lambda: [key(), *g.members()]),
        "hmget": (2, lambda: [key(), *g.members()]),
        **{name: (2, lambda: [key(), g.member()]) for name in ("hget", "hexists", "hstrlen")},
        **{name: (1, lambda: [key()]) for name in ("hlen", "hgetall", "hkeys", "hvals")},
        "hincrby": (3, lambda: [key(), g.member(), g.integer()]),
        "hincrbyfloat": (3, lambda: [key(), g.member(), g.number()]),
        "hrandfield": (2, lambda: random_arguments(g, key(), "withvalues")),
        "hscan": (2, lambda: scan_arguments(g, key())),
    }


def contents(key):
    return [["hgetall", key]]


def probe(client, g):
    key = g.pick(*KEYS)
    check_scan_and_picks(client, g, key, "h", ["hgetall", key], "hrandfield", "withvalues")
