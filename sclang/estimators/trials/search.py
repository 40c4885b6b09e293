"""Exact search over whole numbers when both cost and power rise with every one of them."""

from collections.abc import Callable

import numpy as np

from sclang.estimators.arrays import Floats, Integers

# For boxes with these lowest and highest corners (count, box): a score that nothing inside can
# beat, exact for a single point and infinite if nothing inside will do, and one to break ties.
type Scores = Callable[[Integers, Integers], tuple[Floats, Floats]]

_BOXES_AT_ONCE = 20_000


def lowest(scores: Scores, least: Integers, most: Integers) -> Integers | None:
    """The point with the lowest scores, by branch and bound on many boxes at once."""
    best, record = None, (np.inf, -np.inf)
    waiting = [(least[:, None], most[:, None])]
    while waiting:
        low, high = waiting.pop()
        first, second = scores(low, high)
        promising = (first < record[0]) | (first == record[0]) & (second < record[1])
        if not promising.any():
            continue
        low, high = low[:, promising], high[:, promising]
        middle = np.sqrt(low * high).astype(np.intp)
        first, second = scores(middle, middle)
        leader = np.lexsort((second, first))[0]
        if (first[leader], second[leader]) < record:
            best, record = middle[:, leader], (first[leader], second[leader])
        # Halve each box where it is relatively widest.
        wide = (low < high).any(axis=0)
        low, high, middle = low[:, wide], high[:, wide], middle[:, wide]
        cut = np.arange(len(low))[:, None] == (high / low).argmax(axis=0)
        low, high = (
            np.hstack([low, np.where(cut, middle + 1, low)]),
            np.hstack([np.where(cut, middle, high), high]),
        )
        for start in range(0, low.shape[1], _BOXES_AT_ONCE):
            part = slice(start, start + _BOXES_AT_ONCE)
            waiting.append((low[:, part], high[:, part]))
    return best
