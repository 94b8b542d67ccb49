"""A reply is its type byte and its content. These are the ways in which two of them may differ and still agree."""


def text(reply):
    return reply[1][:-2] if reply[0] == b"$" else reply[1]


def flat(reply):
    """The texts in it, however they are nested."""
    return [each for part in reply[1] for each in flat(part)] if isinstance(reply[1], list) else [text(reply)]


def pairs(items):
    return list(zip(items[::2], items[1::2]))


def shape(reply):
    return reply[0], [shape(part) for part in reply[1]] if isinstance(reply[1], list) else None


def in_any_order(comparison, command, ours, theirs):
    return isinstance(ours[1], list) and sorted(ours[1]) == sorted(theirs[1])


def pairs_in_any_order(comparison, command, ours, theirs):
    return sorted(pairs(ours[1])) == sorted(pairs(theirs[1]))


def same_shape(comparison, command, ours, theirs):
    """For random picks. A probe checks what is picked."""
    return shape(ours) == shape(theirs)


def same_scan(comparison, command, ours, theirs):
    """For a scan that takes one call. A probe checks the pairing, and scans of many calls."""
    return ours[1][0] == theirs[1][0] and sorted(flat(ours[1][1])) == sorted(flat(theirs[1][1]))
