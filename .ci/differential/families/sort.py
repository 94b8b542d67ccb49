"""Its keys are private, since Valkey compares texts only up to a zero byte, and leaves some ties to chance."""

NUMBERS = range(-3, 40)
SOURCES = {b"sort:list": "rpush", b"sort:set": "sadd", b"sort:zset": "zadd"}
PRIVATE_KEYS = [*SOURCES, b"sort:result", *(b"%b%d" % (kind, number) for kind in (b"w:", b"o:") for number in NUMBERS)]
INTACT = ["sort", "sort_ro", "rpush sort", "sadd sort", "zadd sort"]


def commands(g):
    pick, word = g.pick, g.word

    def element():
        number = pick(*NUMBERS)
        return "text" if g.chance(0.003) else pick(number, number, number / 4, f"{number}." + "0" * 150)

    def weight():
        return "heavy" if g.chance(0.01) else pick(*NUMBERS) / 2

    def arguments():
        source = pick(*SOURCES, b"sort:absent", b"o:1")
        unsorted = [] if source == b"sort:set" else [["by", "nosort"]]
        order = pick([], [word("alpha")], [word("by"), pick("w:*", "o:*->f", "o:*->", "none:*")],
                     ["by", "nosort", "store", "sort:result"], *unsorted)
        return [source, *order, *g.some(lambda: pick(
            [word("asc", "desc")], [word("limit"), g.count(), g.count()], [word("store"), "sort:result"],
            [word("get"), pick("#", "w:*", "o:*->f", "o:*", "w:*->f", "nostar")], pick(["bogus"], ["desc"])), 0, 3)]

    return {
        "rpush sort": (0.5, lambda: ["sort:list", *g.some(lambda: [element()], 1, 20)]),
        "sadd sort": (0.5, lambda: ["sort:set", *g.some(lambda: [element()], 1, 20)]),
        "zadd sort": (0.5, lambda: ["sort:zset", *g.some(lambda: [pick(*NUMBERS), element()], 1, 20)]),
        "del sort": (0.3, lambda: [pick(*SOURCES)]),
        "set weight": (1, lambda: [f"w:{pick(*NUMBERS)}", weight()]),
        "hset weight": (1, lambda: [f"o:{pick(*NUMBERS)}", "f", weight()]),
        "lrange sort": (1, lambda: ["sort:result", 0, -1]),
        "sort": (4, arguments),
        "sort_ro": (2, arguments),
    }
