"""Sends the same random commands to TapeKV and to Valkey, in RESP2 and then in RESP3.

Replies must be the same byte for byte, errors too, except where a family's AGREE says that no two servers would be.
"""

import argparse
import collections
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import time

import families
from arguments import encode
from generate import Generator
from replies import flat, text

CONNECTIONS = 3
DATABASES = 16
ENCODINGS_OF_PARTS = (b"hashtable", b"skiplist", b"quicklist")
MAX_REPORTED = 10
ELECTION_STATUS = 75


class Connection:
    def __init__(self, family, address):
        self.socket = socket.socket(family)
        self.socket.settimeout(60)
        self.socket.connect(address)
        self.input = self.socket.makefile("rb")

    def send(self, commands):
        self.socket.sendall(b"".join(
            b"*%d\r\n" % len(command) + b"".join(b"$%d\r\n%b\r\n" % (len(part), part) for part in command)
            for command in commands))

    def read(self):
        line = self.input.readline()
        if not line.endswith(b"\r\n"):
            raise EOFError("the server closed the connection")
        kind, rest = line[:1], line[1:-2]
        if kind in b"$=" and rest != b"-1":
            return kind, self.input.read(int(rest) + 2)
        if kind in b"*~%" and rest != b"-1":
            return kind, [self.read() for _ in range(int(rest) * (2 if kind == b"%" else 1))]
        return kind, rest

    def close(self):
        self.input.close()
        self.socket.close()


class Server:
    """A TapeKV that is stopped and started again on the way."""

    def __init__(self, command):
        self.command = shlex.split(command)
        self.log = tempfile.TemporaryFile("w+")
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=self.log, text=True)
        ready = next(line for line in self.process.stdout if "is ready" in line)
        self.port = int(re.search(r"tapekv://[^:]*:(\d+)", ready)[1])

    def stop(self, kill):
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate()


class Probe:
    """One connection to each server, outside any transaction. A probe leaves both with the same data."""

    def __init__(self, comparison, connection):
        self.comparison, self.connection = comparison, connection
        self.both("discard")

    def both(self, *command):
        """Compares the replies, and returns Valkey's."""
        return self.comparison.run(self.connection, [command])[0]

    def ours(self, *command):
        return self.call(0, command)

    def theirs(self, *command):
        return self.call(1, command)

    def call(self, side, command):
        server = self.comparison.pairs[self.connection][side]
        server.send([[encode(part) for part in command]])
        return stop_at_election(server.read())

    def expect(self, holds, what):
        if not holds:
            self.comparison.report(f"wrong: {what}")


def stop_at_election(reply):
    if reply[0] == b"-" and reply[1].startswith((b"TRYAGAIN", b"UNKNOWN")):
        print(f"no comparison is possible after this: {reply[1].decode()}")
        sys.exit(ELECTION_STATUS)
    return reply


class Comparison:
    def __init__(self, modules):
        self.modules = modules
        self.rules = {name.encode(): rule for module in modules for name, rule in getattr(module, "AGREE", {}).items()}
        self.keys = [key for module in modules for kind in ("KEYS", "PRIVATE_KEYS") for key in getattr(module, kind, [])]
        self.pairs = []
        self.longest_round_millis = 0
        self.tally = collections.Counter()
        self.differences = 0

    def connect(self, port, valkey_socket, protocol):
        for pair in self.pairs:
            for server in pair:
                server.close()
        self.pairs = [(Connection(socket.AF_INET, ("127.0.0.1", port)), Connection(socket.AF_UNIX, valkey_socket))
                      for _ in range(CONNECTIONS)]
        self.queued = [[] for _ in range(CONNECTIONS)]
        for connection in range(CONNECTIONS):
            self.run(connection, [["hello", protocol]])

    def run(self, connection, commands):
        commands = [[encode(part) for part in command] for command in commands]
        start = time.monotonic()
        for server in self.pairs[connection]:
            server.send(commands)
        ours, theirs = ([server.read() for _ in commands] for server in self.pairs[connection])
        self.longest_round_millis = max(self.longest_round_millis, (time.monotonic() - start) * 1000)
        queued = self.queued[connection]
        for command, our_reply, their_reply in zip(commands, ours, theirs):
            name = command[0].lower()
            if name == b"exec" and isinstance(their_reply[1], list) and isinstance(our_reply[1], list):
                self.tally["transactions"] += 1
                self.check(command, (our_reply[0], len(our_reply[1])), (their_reply[0], len(their_reply[1])))
                for inner in zip(queued, our_reply[1], their_reply[1]):
                    self.check(*inner)
            else:
                self.tally["stopped by a watch"] += name == b"exec" and their_reply[0] in b"*_"
                self.check(command, our_reply, their_reply)
            if their_reply == (b"+", b"QUEUED"):
                queued.append(command)
            elif name == b"multi" and their_reply == (b"+", b"OK"):
                queued.clear()
        return theirs

    def check(self, command, ours, theirs):
        stop_at_election(ours)
        self.tally["errors"] += theirs[0] == b"-" and not theirs[1].startswith(b"WRONGTYPE")
        self.tally["collections found in parts"] += ours[0] == b"$" and text(ours) in ENCODINGS_OF_PARTS
        if ours != theirs and not self.agree(command, ours, theirs):
            self.report(f"{[part[:60] for part in command]!s:.600}\n  TapeKV: {ours!s:.300}\n  Valkey: {theirs!s:.300}")

    def agree(self, command, ours, theirs):
        rule = self.rules.get(command[0].lower())
        if not rule or ours[0] != theirs[0] or ours[0] in b"+-" or (ours[0] in b"$*" and b"-1" in (ours[1], theirs[1])):
            return False
        return rule(self, command, ours, theirs)

    def report(self, difference):
        self.differences += 1
        print(difference)

    def check_contents(self, connection):
        """Of the connection's database."""
        keys = flat(self.run(connection, [["discard"], ["keys", "*"]])[1])
        for key in keys:  # A key at a time, since neither server's replies are read while commands are being sent.
            self.run(connection, [command for module in self.modules if hasattr(module, "contents")
                                  for command in module.contents(key)])

    def check_all_databases(self):
        for database in reversed(range(DATABASES)):
            self.run(0, [["discard"], ["select", database]])
            self.check_contents(0)


def compare(options, server, protocol):
    modules = families.load(options.families)
    generator = Generator(options.seed * 10 + protocol, protocol, modules)
    probes = [module.probe for module in modules if hasattr(module, "probe")]
    comparison = Comparison(modules)
    comparison.connect(server.port if server else options.port, options.valkey, protocol)
    comparison.run(0, [["flushall"]])
    sent, restarted = 0, not server
    while sent < options.commands and comparison.differences < MAX_REPORTED:
        connection = generator.random.randrange(CONNECTIONS)
        commands = generator.batch()
        replies = comparison.run(connection, commands)
        sent += len(commands)
        for command, (kind, content) in zip(commands, replies):  # Or most keys would end up with another type for good.
            if kind == b"-" and content.startswith(b"WRONGTYPE") and generator.g.chance(0.15):
                comparison.run(connection, [["del", *command[1:3]]])
        roll = generator.random.random()
        if roll < 0.005:
            comparison.check_contents(connection)
        elif roll < 0.03 and probes:
            generator.random.choice(probes)(Probe(comparison, connection), generator.g)
        if not restarted and sent > options.commands / 2:
            restarted = True
            server.stop(kill=protocol == 2)
            server.start()
            comparison.connect(server.port, options.valkey, protocol)
            comparison.check_all_databases()
    comparison.check_all_databases()
    seen = ", ".join(f"{number} {what}" for what, number in sorted(comparison.tally.items()))
    print(f"seed {options.seed}, RESP{protocol}: {sent} commands ({seen}), {comparison.differences} differences")
    return comparison.differences == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--port", type=int, help="of a running TapeKV, whose data is deleted")
    target.add_argument("--serve", help="a command that starts TapeKV, which is killed once and stopped once on the way")
    parser.add_argument("--valkey", required=True, help="Valkey's Unix socket")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--commands", type=int, default=100_000, help="for each protocol")
    parser.add_argument("--families", nargs="*", help="all, unless some are named")
    options = parser.parse_args()
    server = options.serve and Server(options.serve)
    agreed = False
    try:
        agreed = compare(options, server, protocol=2) and compare(options, server, protocol=3)
        return agreed
    finally:
        if server:
            server.stop(kill=True)
        if server and not agreed:
            server.log.seek(0)
            print(*[line for line in server.log if "clients keep getting" not in line][-15:], sep="", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
