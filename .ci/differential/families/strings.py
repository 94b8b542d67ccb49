from arguments import KEYS


def commands(g):
    key, value, index, some = g.key, g.value, g.index, g.some

    def expiry_option(flag):
        form = g.pick("ex", "px", "exat", "pxat", flag)
        return [g.word(form)] if form == flag else [g.word(form), g.expiry(form)]

    def set_option():
        if g.chance(0.4):
            return expiry_option("keepttl")
        return g.pick([g.word("nx", "xx")], [g.word("get")], ["ifeq", value()])

    return {
        "set": (24, lambda: [key(), value(), *some(set_option, 0, g.pick(0, 1, 2, 4))]),
        "getex": (4, lambda: [key(), *some(lambda: expiry_option("persist"), 0, 2)]),
        "setex": (2, lambda: [key(), g.expiry("ex"), value()]),
        "psetex": (2, lambda: [key(), g.expiry("px"), value()]),
        **{name: (3, lambda: [key(), value()]) for name in ("setnx", "getset", "append", "delifeq")},
        **{name: (3, lambda: some(lambda: [key(), value()], 1, 3)) for name in ("mset", "msetnx")},
        **{name: (3, lambda: [key()]) for name in ("get", "getdel", "strlen", "incr", "decr")},
        "mget": (2, lambda: some(lambda: [key()], 1, 4)),
        **{name: (3, lambda: [key(), g.integer()]) for name in ("incrby", "decrby")},
        "incrbyfloat": (8, lambda: [key(), g.number()]),
        **{name: (3, lambda: [key(), index(), index()]) for name in ("getrange", "substr")},
        "setrange": (3, lambda: [key(), index(), value()]),
    }


def contents(key):
    return [["get", key]]
