"""Who is matched to whom. Points are rows of coordinates; each answer indexes `pool`.

`places` says how many seekers each point of the pool can take, and covers them all.
"""

from heapq import heappop, heappush

import numpy as np
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist

from sclang.estimators.arrays import Floats, Integers

_CANDIDATES = 4
_REBUILDS = 24


def nearest(seekers: Floats, pool: Floats) -> Integers:
    """With replacement. On a line, here and below, the pool is in ascending order."""
    if pool.shape[1] == 1:
        return np.searchsorted((pool[1:, 0] + pool[:-1, 0]) / 2, seekers[:, 0])
    return np.asarray(KDTree(pool, leafsize=32).query(seekers)[1])


def nearest_other(pool: Floats) -> Integers:
    """For each of two or more different points, the nearest of the others."""
    if pool.shape[1] == 1:
        gaps = np.r_[np.inf, np.diff(pool[:, 0]), np.inf]
        previous_is_nearer = gaps[:-1] <= gaps[1:]
        step = np.where(previous_is_nearer, -1, 1)
        return np.arange(len(pool)) + step
    return np.asarray(KDTree(pool, leafsize=32).query(pool, [2])[1])[:, 0]


def greedy(seekers: Floats, pool: Floats, places: Integers) -> Integers:
    """Each seeker in turn takes the nearest point that has a place left."""
    if pool.shape[1] == 1:
        return _greedy_on_line(seekers[:, 0], pool[:, 0], places)
    left, chosen = places.tolist(), []
    block = max(128, len(seekers) // _REBUILDS)
    for start in range(0, len(seekers), block):
        # The tree is rebuilt now and then, so that searches do not wade through used points.
        free = np.flatnonzero(left)
        tree = KDTree(pool[free], leafsize=32, balanced_tree=False)
        points = seekers[start : start + block]
        found = np.reshape(tree.query(points, min(_CANDIDATES, len(free)))[1], (len(points), -1))
        for point, candidates in zip(points, free[found].tolist(), strict=True):
            while (pick := next((index for index in candidates if left[index]), None)) is None:
                wider = min(4 * len(candidates), len(free))
                candidates = free[tree.query(point, wider)[1]].tolist()
            left[pick] -= 1
            chosen.append(pick)
    return np.array(chosen)


def _greedy_on_line(seekers: Floats, pool: Floats, places: Integers) -> Integers:
    position, left = [-np.inf, *pool.tolist(), np.inf], [0, *places.tolist(), 0]
    # A used point links to its neighbour each way; paths are halved as they are followed.
    down, up = list(range(len(position))), list(range(len(position)))
    chosen = []
    for point, low in zip(seekers.tolist(), np.searchsorted(pool, seekers).tolist(), strict=True):
        high = low + 1
        while down[low] != low:
            down[low] = down[down[low]]
            low = down[low]
        while up[high] != high:
            up[high] = up[up[high]]
            high = up[high]
        pick = low if point - position[low] <= position[high] - point else high
        left[pick] -= 1
        if not left[pick]:
            down[pick], up[pick] = pick - 1, pick + 1
        chosen.append(pick - 1)
    return np.array(chosen)


def optimal(seekers: Floats, pool: Floats, places: Integers) -> Integers:
    """The least total distance. Off a line this holds the distance of every pair."""
    seats = np.repeat(np.arange(len(pool)), np.minimum(places, len(seekers)))
    if pool.shape[1] == 1:
        return seats[_optimal_on_line(seekers[:, 0], pool[seats, 0])]
    return seats[linear_sum_assignment(cdist(seekers, pool[seats]))[1]]


def _optimal_on_line(seekers: Floats, seats: Floats) -> Integers:
    """A minimum-cost flow in one sweep from left to right, in n log n time.

    `offers` holds the ways to seat one more seeker at x, each costing x + key and filling the
    seat it names. `regrets` holds the ways to use a new seat at x, each costing x + key and
    freeing the seat it names. Taking either puts its reversal on the other heap.
    """
    points = np.r_[seats, seekers]
    order = np.argsort(points, kind="stable")
    count = len(seats)
    # Until a seat comes, a seeker waits in a spare one that is dearer than any real choice.
    spare = (-points.min() + 2 * np.ptp(points) + 1, count)
    filled = [False] * (count + 1)
    offers: list[tuple[float, int]] = []
    regrets: list[tuple[float, int]] = []
    for index, x in zip(order.tolist(), points[order].tolist(), strict=True):
        if index >= count:
            key, seat = heappop(offers) if offers else spare
            filled[seat] = True
            heappush(regrets, (-2 * x - key, seat))
        elif regrets and x + regrets[0][0] < 0:
            key, seat = heappop(regrets)
            filled[index], filled[seat] = True, False
            heappush(offers, (-2 * x - key, seat))
        else:
            heappush(offers, (-x, index))
    chosen = np.empty(len(seekers), dtype=np.intp)
    # Given the seats, pairing them in order is optimal.
    chosen[np.argsort(seekers, kind="stable")] = np.flatnonzero(filled[:count])
    return chosen
