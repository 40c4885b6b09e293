"""Derivatives from one stacked evaluation of a function."""

from functools import cache

import numpy as np


class Stencil:
    """Points around a centre (which comes first) that give a gradient and a Hessian.

    A `balanced` stencil has more points, so that its mixed derivatives are of second order too.
    """

    def __init__(self, size: int, balanced: bool = False) -> None:
        first, second = np.triu_indices(size, 1)
        axes = np.eye(size)
        corners = (axes[first] + axes[second]).T
        self.offsets = np.hstack(
            [np.zeros((size, 1)), axes, -axes, corners, *[-corners] * balanced]
        )
        points = np.eye(self.offsets.shape[1])
        centre, ahead, behind, corner, opposite = np.split(
            points, np.cumsum([1, size, size, len(first)])
        )
        mixed = corner - ahead[first] - ahead[second] + centre
        if balanced:
            mixed = (mixed + opposite - behind[first] - behind[second] + centre) / 2
        self.gradient = (ahead - behind) / 2
        self.hessian = np.zeros((size, size, len(points)))
        self.hessian[range(size), range(size)] = ahead + behind - 2 * centre
        self.hessian[first, second] = self.hessian[second, first] = mixed
        self.augmented = np.concatenate([self.hessian, self.gradient[:, None]], axis=1)


stencil = cache(Stencil)
