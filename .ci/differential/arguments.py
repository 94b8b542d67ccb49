"""Random arguments, many of them awkward."""

import random

MAX = 2**63 - 1
KEYS = [b"a", b"b", b"ab", b"A", b"user:1", b"user:22", b"n", b"", b" ", b"*", b"[a]", b"a\\", b"-", b"^", b"nx",
        b"\r\n", b"a\0b", b"\xff\xfe", "ключ".encode(), b"k" * 70 + b"ab" * 40]
NOT_INTEGERS = ["", " ", "x", "1 ", " 1", "+1", "01", "-0", "-", "--1", "1.0", "1e3", "0x10", "1\0", "١", MAX + 1,
                -MAX - 2, 10**30]
INTEGERS = [0, 1, -1, 2, 7, 10, -100, 2**31 - 1, 2**31, -(2**31) - 1, 2**53, MAX, MAX - 1, -MAX, -MAX - 1]
FLOATS = ["0.1", "10.5", "-3.25", "5.0e3", "1E-2", ".5", "5.", ".", "1e", "e1", "+1.5", "-0.0", "1e17", "1e-17",
          "5e-18", "1e30", "1.1e4932", "-1.1e4932", "1e4933", "1e-4940", "1e-5000", "0e99999", "1e99999999999", "inf",
          "-Infinity", "infinit", "nan", "0x1.8p1", "0X.8", "0x", "0x1p", "0x1p-16445", "0x1p-16446", "1,5", "1.5f",
          "0." + "3" * 5117, "0." + "3" * 5118, "18446744073709551617", "18446744073709551619"]
TEXTS = [b"", b"v", b"hello world", b"\0", b"\r\n", b"$-1\r\n", b"\xc3\x28", "värde".encode(), b"get", b"x" * 300]
PATTERN_PARTS = [b"*", b"*", b"*", b"?", b"[", b"]", b"^", b"-", b"\\", b"a", b"b", b"k", b"user:", b"[a-c]", b"[^a]",
                 b"[z-a]", b"[a-\xff]", b"\xff", b"\0", b"2", b"?" * 66, b"k" * 64]
STRAY_WORDS = ["nx", "xx", "get", "ex", "gt", "replace", "db", "match", "bogus", ""]
YEAR_2100_SECONDS = 4_102_444_800


def encode(argument):
    return argument if isinstance(argument, bytes) else str(argument).encode()


class Arguments:
    def __init__(self, seed, shared_keys):
        self.random = random.Random(seed)
        self.shared_keys = shared_keys

    def pick(self, *choices):
        return self.random.choice(choices)

    def some(self, make, least, most):
        return [argument for _ in range(self.random.randint(least, most)) for argument in make()]

    def word(self, *choices):
        word = self.pick(*choices)
        return self.pick(word, word.upper(), word.title())

    def chance(self, probability):
        return self.random.random() < probability

    def maybe(self, *arguments):
        return self.pick([], list(arguments))

    def key(self, own=None):
        """Mostly one of a family's own keys, so that it mostly holds the family's type."""
        if self.chance(0.1):
            return self.random.choice(self.shared_keys)
        return self.random.choice(own or (KEYS if self.chance(0.6) else KEYS[:3]))

    def member(self):
        """A few are common. Some of the others are so long that a dozen outgrow a packed collection."""
        roll = self.random.random()
        if roll < 0.1:
            return self.pick(*TEXTS, *KEYS)
        number = self.random.randrange(8 if roll < 0.5 else 400)
        return [b"%d", b"m%d", b"m%d", b"%d" + b"-" * 126, b"\xff%d" + b"." * 200][number % 5] % number

    def members(self, make=None):
        most = 300 if self.chance(0.01) else 30 if self.chance(0.1) else 3
        return self.some(make or (lambda: [self.member()]), 1, most)

    def count(self):
        return self.pick(*NOT_INTEGERS, -MAX - 1) if self.chance(0.1) else self.pick(0, 1, 1, 2, 3, 7, 200, -1, -5)

    def counted(self, keys):
        """Keys after their number, which is sometimes wrong."""
        return [self.pick(0, -1, "x", len(keys) + 5, MAX) if self.chance(0.05) else len(keys), *keys]

    def value(self):
        if self.random.random() < 0.003:  # Around the size from which TapeKV streams a value.
            return self.random.randbytes(self.pick(65_535, 65_536, 65_537, 200_000))
        return self.pick(self.integer, self.number, lambda: self.pick(*TEXTS), lambda: "v")()

    def integer(self):
        return self.pick(*NOT_INTEGERS) if self.random.random() < 0.15 else self.pick(*INTEGERS)

    def index(self):
        return self.integer() if self.random.random() < 0.3 else self.random.randint(-12, 12)

    def number(self):
        scaled = self.random.uniform(-1, 1) * 10 ** self.random.randint(-20, 20)
        return self.pick(self.pick(*FLOATS), self.integer(), repr(scaled), scaled.hex(), f"{scaled % 100:.2f}")

    def expiry(self, form):
        """Past, invalid, or hours away; and two relative ones are never so close that timing could order them."""
        roll = self.random.random()
        unit = 1000 if form.startswith("p") else 1
        if roll < 0.1:
            return self.pick(*NOT_INTEGERS)
        if roll < 0.25:
            return self.pick(0, -1, -(10**6), -MAX - 1, -MAX // 1000 - 1, MAX if form != "pxat" else MAX - 1000)
        if form.endswith("at"):
            return self.pick(1, 10**9, *range(YEAR_2100_SECONDS, YEAR_2100_SECONDS + 4)) * unit + self.pick(0, 499, 500)
        return self.random.randint(1, 10**10) * 10_000 * unit

    def pattern(self):
        return b"".join(self.pick(*PATTERN_PARTS) for _ in range(self.random.randint(0, 5)))
