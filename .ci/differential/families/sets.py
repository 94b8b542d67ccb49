from members import check_scan_and_picks, random_arguments, scan_arguments
from replies import flat, in_any_order, same_scan, same_shape

KEYS = [b"s1", b"s2", b"s3", b"s4"]
INTACT = ["sscan", "spop"]
AGREE = {**{name: in_any_order for name in ("smembers", "sunion", "sinter", "sdiff", "spop")},
         "srandmember": same_shape, "sscan": same_scan}


def commands(g):
    def key():
        return g.key(KEYS)

    def keys():
        return g.some(lambda: [key()], 1, 3)

    return {
        "sadd": (14, lambda: [key(), *g.members()]),
        "srem": (5, lambda: [key(), *g.members()]),
        "smismember": (2, lambda: [key(), *g.members()]),
        "sismember": (2, lambda: [key(), g.member()]),
        **{name: (1, lambda: [key()]) for name in ("scard", "smembers")},
        "smove": (3, lambda: [key(), key(), g.member()]),
        "spop": (0.5, lambda: [key(), *g.pick([0], [-1], ["x"], [100_000], [1, 2])]),  # The probe pops a part.
        "srandmember": (2, lambda: random_arguments(g, key(), "withvalues")),
        "sscan": (2, lambda: scan_arguments(g, key())),
        **{name: (2, keys) for name in ("sunion", "sinter", "sdiff")},
        **{name: (0.7, lambda: [key(), *keys()]) for name in ("sunionstore", "sinterstore", "sdiffstore")},
        "sintercard": (2, lambda: [*g.counted(keys()), *g.maybe(g.word("limit"), g.count())]),
    }


def contents(key):
    return [["smembers", key]]


def probe(client, g):
    key = g.pick(*KEYS)
    check_scan_and_picks(client, g, key, "s", ["smembers", key], "srandmember")
    size = client.both("scard", key)
    if size[0] == b":" and size[1] != b"0":
        count = g.maybe(g.pick(1, 2, 20))
        popped = flat(client.ours("spop", key, *count))
        removed = int(client.theirs("srem", key, *popped)[1])
        client.expect(removed == len(popped) == min(int(size[1]), *count or [1]), f"spop {key} {count}")
