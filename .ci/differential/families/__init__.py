"""Each module here is a family of commands, and is found by itself. It has

commands(g)   for each command, its weight and what makes its arguments from g, an `Arguments`. Words after the first in
              a name only tell two rows of one command apart.

and may have

KEYS          its keys, on which other families' commands land now and then
PRIVATE_KEYS  those on which they do not
INTACT        the rows whose arguments are never cut short or given a stray word
AGREE         for each command whose replies may differ, a function of (comparison, command, ours, theirs) that says
              whether they agree all the same. Both are of one type, and neither is an error or a nil.
contents(key) the commands that show all that a key of its type holds
probe(client, g)  a check that takes several rounds; see `Probe` in compare.py
"""

import importlib
import pkgutil


def load(names=None):
    """Those named, and the two that every run needs; or all."""
    names = {*names, "connection", "keys"} if names else [module.name for module in pkgutil.iter_modules(__path__)]
    return [importlib.import_module(f"{__name__}.{name}") for name in sorted(names)]
