"""Draws a graph's edges down the margin of a list, as `git log --graph` does."""

from collections.abc import Mapping, Sequence

MARK = "*"
MOST = 8
"""With more lanes than this the lines say less than the room that they take."""

# By whether the lane goes on below, and whether the row's line extends to its left and right.
_JOINS = {
    (True, False, True): "├",
    (True, True, False): "┤",
    (True, True, True): "┼",
    (False, False, True): "╰",
    (False, True, False): "╯",
    (False, True, True): "┴",
}


def margins(needs: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each step, with `MARK` where the step goes. Needs come before their dependents."""
    last_use = {need: step for step, needed in needs.items() for need in needed if need in needs}
    plain = [MARK] * len(needs)
    if not last_use:
        return plain
    lanes, above, lines = [""] * (MOST + 1), -1, []
    for step, needed in needs.items():
        joined = [n for n, source in enumerate(lanes) if source and source in needed]
        ending = [n for n in joined if last_use[lanes[n]] == step]
        # Straight under another step, it would seem to follow from that one.
        free = (n for n, source in enumerate(lanes) if not source and n != above)
        column = ending[0] if ending else next(free, MOST)
        if column == MOST:
            return plain
        left, right = min([column, *joined]), max([column, *joined])
        line = ""
        for n, source in enumerate(lanes):
            if n == column:
                line += MARK
            elif n in joined:
                line += _JOINS[n not in ending, n > left, n < right]
            else:
                line += "│" if source else "─" if left < n < right else " "
            line += "─" if left <= n < right else " "
        lines.append(line.rstrip())
        for n in ending:
            lanes[n] = ""
        lanes[column], above = step if step in last_use else "", column
    return lines
