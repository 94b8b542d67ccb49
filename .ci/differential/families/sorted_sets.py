from members import check_scan_and_picks, random_arguments, scan_arguments
from replies import flat, same_shape, shape

KEYS = [b"z1", b"z2", b"z3", b"z4"]
PRIVATE_KEYS = [b"lex1", b"lex2"]  # Ranges of members mean something only where all scores are equal.
INTACT = ["zscan", "bzpopmin", "bzpopmax", "bzmpop"]
SCORES = ["inf", "-inf", "+inf", "1e308", "-1e308", "1e-320", "5e-324", "1e309", "1e-400", "nan", "1e17", "1e21", "1e22",
          "123456789012345678", "4611686018427387904", "9e18", "0.0001", "0.00001", "1.5e-7", "1700000000.123456"]


def commands(g):
    pick, some, word, maybe = g.pick, g.some, g.word, g.maybe

    def key():
        return g.key(KEYS)

    def lex_key():
        return pick(*PRIVATE_KEYS)

    def sources():
        return some(lambda: [g.key(pick(KEYS, KEYS, [b"s1", b"s2"]))], 1, 3)

    def good_score():
        return g.random.randint(-5, 20) if g.chance(0.7) else round(g.random.uniform(-5, 20), pick(1, 3, 15))

    def score():
        return good_score() if g.chance(0.7) else pick(pick(*SCORES), g.number())

    def scores():
        return [pick("", "", "(") + str(pick(score(), good_score(), infinity)) for infinity in ("-inf", "+inf")]

    def member_bound(end):
        return pick(end, b"[" + g.member(), b"(" + g.member(), pick("-", "+", "", "[", "(", "+a", "m1"))

    def members():
        return [member_bound("-"), member_bound("+")]

    def indexes():
        return [g.random.randint(-300, 300) if g.chance(0.2) else g.index() for _ in range(2)]

    def offset():
        return pick(0, 0, 1, 2, 50, 2**62, "x")  # For a negative one Valkey's two encodings disagree.

    def options(*choices):
        return some(lambda: pick([word("withscores")], [word("limit"), offset(), g.count()], *choices), 0, 2)

    def any_range():
        source, ends, by = pick((key, indexes, []), (key, scores, [word("byscore")]), (lex_key, members, [word("bylex")]))
        return [source(), *(ends() + by if g.chance(0.6) else ends()[::-1] + by + [word("rev")]), *options()]

    def combination():
        keys = sources()
        return [*g.counted(keys), *some(lambda: pick(
            [word("weights"), *(pick(0, 1, 2, -1, 0.5, score()) for _ in keys)],
            [word("aggregate"), word("sum", "min", "max", "bogus")], [word("withscores")], ["limit", g.count()]), 0, 2)]

    def pop_options():
        return [word("min", "max", "min", "max", "bogus"), *some(lambda: [word("count"), g.count()], 0, pick(1, 1, 2))]

    def timeout():
        return pick(0.001, 0.001, 0.001, -1, "x")

    return {
        "zadd": (8, lambda: [key(), *some(lambda: [word("nx", "xx", "gt", "lt", "ch", "incr")], 0, 2),
                             *some(lambda: [score(), g.member()], 1, 2)]),
        "zadd many": (14, lambda: [key(), *maybe("ch"), *g.members(lambda: [good_score(), g.member()])]),
        "zadd lex": (4, lambda: [lex_key(), *g.members(lambda: [3, g.member()])]),
        "zincrby": (3, lambda: [key(), score(), g.member()]),
        **{name: (3, lambda: [key(), *g.members()]) for name in ("zrem", "zmscore")},
        "zscore": (2, lambda: [key(), g.member()]),
        "zcard": (1, lambda: [key()]),
        **{name: (2, lambda: [key(), g.member(), *maybe(word("withscore"))]) for name in ("zrank", "zrevrank")},
        "zrandmember": (2, lambda: random_arguments(g, key(), "withscores")),
        "zscan": (2, lambda: scan_arguments(g, key())),
        "zrange": (8, any_range),
        "zrangestore": (1, lambda: [key(), *any_range()]),
        "zrevrange": (2, lambda: [key(), *indexes(), *options(["rev"])]),
        "zrangebyscore": (2, lambda: [key(), *scores(), *options(["byscore"])]),
        "zrevrangebyscore": (2, lambda: [key(), *scores()[::-1], *options()]),
        "zrangebylex": (2, lambda: [lex_key(), *members(), *options()]),
        "zrevrangebylex": (2, lambda: [lex_key(), *members()[::-1], *options()]),
        "zcount": (2, lambda: [key(), *scores()]),
        "zlexcount": (2, lambda: [lex_key(), *members()]),
        "zremrangebyrank": (1, lambda: [key(), *indexes()]),
        "zremrangebyscore": (0.7, lambda: [key(), *scores()]),
        "zremrangebylex": (0.5, lambda: [lex_key(), *members()]),
        **{name: (1, lambda: [key(), *maybe(g.count())]) for name in ("zpopmin", "zpopmax")},
        "zmpop": (1, lambda: [*g.counted(sources()), *pop_options()]),
        **{name: (0.1, lambda: [*sources(), timeout()]) for name in ("bzpopmin", "bzpopmax")},
        "bzmpop": (0.1, lambda: [timeout(), *g.counted(sources()), *pop_options()]),
        **{name: (2, combination) for name in ("zunion", "zinter", "zdiff", "zintercard")},
        **{name: (0.7, lambda: [key(), *combination()]) for name in ("zunionstore", "zinterstore", "zdiffstore")},
    }


def same_number(ours, theirs):
    """TapeKV has one zero, and Valkey does not always find the fewest digits."""
    try:
        return ours == theirs or (float(ours) == float(theirs) and (float(ours) == 0 or len(theirs) > 16))
    except ValueError:
        return False


def same_numbers(comparison, command, ours, theirs):
    return shape(ours) == shape(theirs) and all(map(same_number, flat(ours), flat(theirs)))


def same_scan(comparison, command, ours, theirs):
    """Valkey's scans print the scores of a large set with other digits than its other commands do."""
    def texts(reply):
        def canonical(text):
            try:
                return repr(float(text) + 0.0).encode()
            except ValueError:
                return text
        return sorted(map(canonical, flat(reply)))

    return shape(ours) == shape(theirs) and texts(ours) == texts(theirs)


AGREE = {
    **{name: same_numbers for name in """zadd zincrby zscore zmscore zrank zrevrank zrange zrevrange zrangebyscore
        zrevrangebyscore zpopmin zpopmax zmpop bzpopmin bzpopmax bzmpop zunion zinter zdiff""".split()},
    "zrandmember": same_shape,
    "zscan": same_scan,
}


def contents(key):
    return [["zrange", key, 0, -1, "withscores"]]


def probe(client, g):
    key = g.pick(*KEYS)
    check_scan_and_picks(client, g, key, "z", contents(key)[0], "zrandmember", "withscores")
