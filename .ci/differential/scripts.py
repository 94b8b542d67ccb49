"""Compares Lua scripts, and publish/subscribe, with Valkey's. Usage: scripts.py PORT VALKEY_SOCKET [SEED]"""

import hashlib
import json
import pathlib
import random
import re
import socket
import sys

from compare import Connection

# Sends numbers back with all of their digits.
EXACT = "local function exact(...) local r = {...} for i, n in ipairs(r) do r[i] = ('%.17g'):format(n) end return r end "

SCRIPT_COMMANDS = """script flush | script load return(1) | script exists {sha} {SHA} x | evalsha {sha} 0 | evalsha_ro {SHA} 0
script show {sha} | script flush async | script exists {sha} | script flush now | script kill | script load return(
eval return(1) 1 | eval return(1) -1 | eval return(1) x | eval_ro return(redis.call('del','k')) 0
multi | eval error('x') 0 | eval return(2) 0 | exec"""

# Each with the number of replies and messages that it brings.
SUBSCRIPTIONS = [("unsubscribe", 1), ("subscribe a b a", 3), ("psubscribe a* b", 2), ("ssubscribe a", 1), ("ping", 1),
                 ("ping x", 1), ("get k", 1), ("unsubscribe b c", 2), ("sunsubscribe", 1), ("punsubscribe b", 1),
                 ("unsubscribe", 1), ("reset", 1), ("pubsub numpat", 1), ("pubsub numsub a", 1), ("pubsub channels a b", 1)]


def without_sha(replies):
    """An error names its script, as in Redis. Valkey leaves that out."""
    return re.sub(r"script: [0-9a-f]{40}, on @", "script: on @", repr(replies))


class Pair:
    def __init__(self, port, valkey, protocol):
        self.servers = Connection(socket.AF_INET, ("127.0.0.1", port)), Connection(socket.AF_UNIX, valkey)
        self.compared = self.differences = 0
        self.call("hello", protocol)

    def call(self, *command, replies=1):
        for server in self.servers:
            server.send([[part if isinstance(part, bytes) else str(part).encode() for part in command]])
        return [[server.read() for _ in range(replies)] for server in self.servers]

    def check(self, *command, replies=1, only_kind=False):
        ours, theirs = self.call(*command, replies=replies)
        self.compared += 1
        if ours[0][0] != theirs[0][0] if only_kind else without_sha(ours) != without_sha(theirs):
            self.differences += 1
            print(f"{command!s:.400}\n  TapeKV: {ours!s:.500}\n  Valkey: {theirs!s:.500}")


def number(rng):
    return rng.choice([rng.randint(-300, 300), rng.choice([-1, 1]) * 2 ** rng.randint(0, 52) + rng.randint(-1, 1),
                       rng.randint(-9999, 9999) / 8, rng.uniform(-1, 1) * 10.0 ** rng.randint(-320, 300)])


def document(rng, depth=0):
    """Objects have one key, since the order of several is not defined."""
    text = "".join(rng.choice('ab"\\/\n\x01\x7fé€😀') for _ in range(rng.choice([0, 3, 20, 200])))
    if depth == 3 or rng.random() < 0.5:
        return rng.choice([text, number(rng), True, False])
    if rng.random() < 0.5:
        return {text: document(rng, depth + 1)}
    return [document(rng, depth + 1) for _ in range(rng.choice([0, 1, 3, 17]))]


def check_libraries(pair, rng):
    text = json.dumps(document(rng), ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
    pair.check("eval", "local v = cjson.decode(ARGV[1]) local p = cmsgpack.pack(v) "
               "return {cjson.encode(v), p, cjson.encode((cmsgpack.unpack(p)))}", 0, text)
    layout = rng.choice("<>") + rng.choice(["f", "d"])
    pair.check("eval", EXACT + "local p = struct.pack(ARGV[1], ARGV[2]) return {p, exact(struct.unpack(ARGV[1], p))}",
               0, layout, number(rng))
    layout = rng.choice("<>") + rng.choice(["b", "B", "h", "H", "i", "I", "l", "i3", "I6"])
    left, right = rng.randint(-2 ** 33, 2 ** 33), rng.choice([rng.randint(-40, 40), rng.randint(-2 ** 33, 2 ** 33)])
    pair.check("eval", "local p = struct.pack(ARGV[1], ARGV[2]) return {p, struct.unpack(ARGV[1], p)}", 0, layout, left)
    calls = ", ".join(f"bit.{name}(a, b)" for name in "tobit bnot bswap band bor bxor lshift rshift arshift rol ror".split())
    pair.check("eval", f"local a, b = ARGV[1] + 0, ARGV[2] + 0 return {{{calls}, bit.tohex(a)}}", 0, left, right)


def compare(pair, rng):
    for line in pathlib.Path(__file__).with_name("scripts.txt").read_text().splitlines():
        if not line.startswith("# "):
            script = line.replace("\\n", "\n") if line.startswith("#!") else line.removeprefix("~")
            pair.call("flushall")
            pair.check("eval", script, 2, "k1", "k2", "one", b"\0\xff\r\n", only_kind=line.startswith("~"))
            pair.check("exists", "k1", "k2")
    sha = hashlib.sha1(b"return(1)").hexdigest()
    for command in SCRIPT_COMMANDS.format(sha=sha, SHA=sha.upper()).replace("\n", "|").split("|"):
        pair.check(*command.split())
    pair.check("evalsha", "0" * 40, 0, only_kind=True)
    for _ in range(200):
        check_libraries(pair, rng)
    for command, replies in SUBSCRIPTIONS:
        pair.check(*command.split(), replies=replies)


def main(port, valkey, seed="1"):
    for protocol in 2, 3:
        pair = Pair(int(port), valkey, protocol)
        compare(pair, random.Random(int(seed) * 10 + protocol))
        print(f"seed {seed}, RESP{protocol}: {pair.compared} scripts and subscriptions, {pair.differences} differences")
        if pair.differences:
            sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
