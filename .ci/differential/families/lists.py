from arguments import MAX

KEYS = [b"l1", b"l2", b"l3"]
# A list that is mostly long, and whose middle is changed often.
LONG_KEY = b"l1"


def commands(g):
    def key():
        return g.key(KEYS)

    def keys():
        return g.some(lambda: [key()], 1, 3)

    def end():
        return g.word("left", "right") if g.chance(0.97) else "middle"

    def index():
        return g.random.randint(-150, 150) if g.chance(0.3) else g.index()

    def timeout():
        return g.pick(-1, "-0.5", "x", "", "inf", "nan", MAX, " 1") if g.chance(0.3) else g.pick("0.001", "1e-4")

    def multi_pop():
        return [*g.counted(keys()), end(), *g.some(lambda: [g.word("count"), g.count()], 0, g.pick(1, 1, 2))]

    def position_option():
        return g.pick([g.word("rank"), g.count()], [g.word("count"), g.count()], [g.word("maxlen"), g.count()])

    def element():
        return g.value() if g.chance(0.1) else g.member()

    return {
        **{name: (8, lambda: [key(), *g.members(lambda: [element()])]) for name in ("lpush", "rpush")},
        "rpush long": (1, lambda: [LONG_KEY, *g.some(lambda: [g.member()], 20, 80)]),
        **{name: (1, lambda: [key(), *g.members()]) for name in ("lpushx", "rpushx")},
        **{name: (3, lambda: [key(), *g.maybe(g.count())]) for name in ("lpop", "rpop")},
        "linsert": (8, lambda: [key(), g.word("before", "after", "before", "after", "in"), g.member(), element()]),
        # Valkey keeps only the low 32 bits of this index.
        "lset": (3, lambda: [key(), g.pick(g.pick("x", 2**31 - 1), g.random.randint(-9, 9), g.random.randint(-150, 150)), element()]),
        "lrem": (4, lambda: [key(), g.count(), g.member()]),
        "ltrim": (0.5, lambda: [key(), index(), index()]),
        "ltrim little": (2, lambda: [key(), g.pick(0, 1, 5), g.pick(-1, -2, -7)]),
        "llen": (1, lambda: [key()]),
        "lindex": (3, lambda: [key(), index()]),
        "lrange": (3, lambda: [key(), index(), index()]),
        "lpos": (4, lambda: [key(), g.member(), *g.some(position_option, 0, 3)]),
        "lmove": (3, lambda: [key(), key(), end(), end()]),
        "rpoplpush": (2, lambda: [key(), key()]),
        "lmpop": (2, multi_pop),
        **{name: (0.3, lambda: [*keys(), timeout()]) for name in ("blpop", "brpop")},
        "blmove": (0.3, lambda: [key(), key(), end(), end(), timeout()]),
        "brpoplpush": (0.3, lambda: [key(), key(), timeout()]),
        "blmpop": (0.3, lambda: [timeout(), *multi_pop()]),
    }


def contents(key):
    return [["lrange", key, 0, -1]]
