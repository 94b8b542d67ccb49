"""What the families of hashes, sets and sorted sets share."""

from replies import flat, pairs, text


def scan_arguments(g, key):
    options = g.some(lambda: g.pick([g.word("match"), g.pick(g.pattern(), "m*", "*1*")], ["count", g.integer()],
                                    [g.word("novalues", "noscores")], ["bogus"]), 0, 2)
    return [key, g.pick(0, 0, 0, 0, "x"), *options, "count", 4000]


def random_arguments(g, key, values_word):
    return [key, *g.maybe(g.count(), *g.maybe(g.word(values_word)))]


def check_scan_and_picks(client, g, key, letter, listing, pick, values_word=None):
    """Scans in small pages and picks at random on TapeKV, and holds that against a listing, if that is no error."""
    def elements(reply):
        return pairs(flat(reply)) if values_word else flat(reply)

    if client.both(*listing)[0] == b"-":
        return
    expected = set(elements(client.ours(*listing)))
    seen, cursor = [], None
    while cursor != b"0":
        next_cursor, page = client.ours(letter + "scan", key, cursor or 0, "count", g.pick(1, 10, 50))[1]
        cursor = text(next_cursor)
        seen += elements(page)
    client.expect(sorted(seen) == sorted(expected), f"a scan of {key}")
    count = g.pick(1, 5, 100, -20)
    picked = elements(client.ours(pick, key, count, *([values_word] if values_word else [])))
    client.expect(set(picked) <= expected and (count < 0 or len(set(picked)) == len(picked)), f"{pick} {key} {count}")
