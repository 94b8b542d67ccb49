"""Random commands over a few keys. Many are malformed, and none has a reply that depends on timing."""

from arguments import STRAY_WORDS, Arguments


class Generator:
    def __init__(self, seed, protocol, families):
        self.protocol = protocol
        self.g = Arguments(seed, [key for family in families for key in getattr(family, "KEYS", [])])
        self.random = self.g.random
        self.commands = {name: row for family in families for name, row in family.commands(self.g).items()}
        self.names = list(self.commands)
        self.weights = [weight for weight, _ in self.commands.values()]
        self.intact = {name for family in families for name in getattr(family, "INTACT", [])}

    def batch(self):
        """Commands for one connection to send at once."""
        roll = self.random.random()
        commands = [self.command() for _ in range(self.random.randint(1, 12))]
        if roll < 0.25:
            commands = [["multi"], *commands[:4], ["exec"]]
        elif roll < 0.35:
            commands = [["watch", self.g.key()]]
        elif roll < 0.38:
            commands = [["discard"], *self.connection_commands()]
        return commands

    def command(self):
        name = self.random.choices(self.names, self.weights)[0]
        arguments = self.commands[name][1]()
        roll = 1 if name in self.intact else self.random.random()
        if roll < 0.02:
            arguments = arguments[: self.random.randint(0, len(arguments))]
        elif roll < 0.04:
            arguments.append(self.g.pick(*STRAY_WORDS))
        return [self.g.word(name.split()[0]), *arguments]

    def connection_commands(self):
        """TapeKV refuses these inside MULTI, so they come after a DISCARD."""
        pick, protocol = self.g.pick, self.protocol
        return pick(
            [["reset"], ["hello", protocol]],
            [["hello", pick(protocol, 1, 4, "x"), *pick([], ["setname", pick("me", "a b")], ["bogus"])]],
            [["auth", *pick(["secret"], ["default", "secret"], ["bob", "secret"], ["a", "b", "c"])]],
            [["client", "setname", pick("app", "", "a b", "ü")], ["client", "getname"]],
            [["client", "setinfo", pick("lib-name", "LIB-VER", "bogus"), pick("1.0", "a\nb")]],
            [["client", *pick(["bogus"], ["setname"], ["no-evict", "on"], ["kill", "127.0.0.1:1"])]],
            [["command", "getkeys", *pick(["mset", "a", 1, "b", 2], ["rename", "a", "b"], ["get"], ["ping"])]],
        )
