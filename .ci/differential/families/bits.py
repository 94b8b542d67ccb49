"""Strings as bits, and their common subsequences."""

KEYS = [b"bits1", b"bits2"]
PRIVATE_KEYS = [b"text1", b"text2"]  # Short, since LCS takes the product of two lengths.


def commands(g):
    pick, word, maybe = g.pick, g.word, g.maybe

    def key():
        return g.key(pick(KEYS, None))

    def offset():
        return pick(-1, "x", 2**40, 40_000) if g.chance(0.1) else g.random.randrange(100)

    def bit():
        return pick(0, 1, 0, 1, 0, 1, 2, "x")

    def unit():
        return maybe(word("bit", "byte", "bit", "bogus"))

    def field_step():
        kind = pick("u1", "u4", "i5", "u8", "i8", "u16", "u63", "i63", "i64", pick("i1", "u64", "x"))
        place = pick(offset(), f"#{g.random.randrange(4)}")
        number = pick(0, 1, -1, 100, -100, 255, 2**62, -(2**62), 2**63 - 1, pick(-(2**63) + 1, "x"))
        verb = word("set", "incrby")
        if verb.lower() == "set" and kind in ("i1", "i5", "i8", "i63") and number == -(2**63) + 1:
            number = -(2**62)  # Valkey saturates a lower number to the field's highest value.
        change = [verb, kind, place, number]
        return pick(change, change, [word("get"), kind, place], [word("overflow"), word("wrap", "sat", "fail", "sat")])

    def lcs_option():
        return pick([word("len")], [word("idx")], [word("idx"), word("withmatchlen")], ["minmatchlen", g.index()])

    return {
        "setbit": (4, lambda: [key(), offset(), bit()]),
        "getbit": (2, lambda: [key(), offset()]),
        "bitcount": (3, lambda: [key(), *maybe(g.index(), *maybe(g.index(), *unit()))]),
        "bitpos": (3, lambda: [key(), bit(), *maybe(g.index(), *maybe(g.index(), *unit()))]),
        "bitop": (2, lambda: [word("and", "or", "xor", "not", "bogus"), *g.some(lambda: [key()], 2, 4)]),
        "bitfield": (6, lambda: [key(), *g.some(field_step, 0, 4)]),
        "bitfield_ro": (1, lambda: [key(), *g.some(field_step, 0, 2)]),
        "set text": (1, lambda: [pick(*PRIVATE_KEYS), "".join(g.some(lambda: pick("a", "b", "c"), 0, 30))]),
        "lcs": (2, lambda: [pick(*PRIVATE_KEYS), pick(*PRIVATE_KEYS, b"absent"), *g.some(lcs_option, 0, 2)]),
    }
