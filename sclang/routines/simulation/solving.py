"""Searches for the value at which simulated power reaches a target.

Every trial has the same seed, so power rises nearly smoothly with the value.
"""

from collections.abc import Callable

from sclang.diagnostics import SpecError, simulation

LARGEST_COUNT = 512
MOST_PEOPLE = 65_536  # in a group design
SURELY_TESTABLE = 16
MOST_DOUBLINGS = 10
HALVINGS = 8

type Power = Callable[[float], float]


def fewest(name: str, power: Power, target: float, least: int, most: int = LARGEST_COUNT) -> int:
    """The number of cases or sessions that reaches the target when one fewer does not."""
    too_few, enough = least - 1, least
    while power(float(enough)) < target:
        if enough >= most:
            raise SpecError(
                simulation.unreachable_power(name, enough, target, power(float(enough)))
            )
        too_few, enough = enough, min(2 * enough, most)
    while enough - too_few > 1:
        middle = (enough + too_few) // 2
        too_few, enough = (too_few, middle) if power(float(middle)) >= target else (middle, enough)
    return enough


def smallest(name: str, power: Power, target: float, guess: float) -> tuple[float, float]:
    """The effect, of the sign of `guess`, that reaches the target; and the slope of power there."""
    enough = guess
    while power(enough) < target:
        if enough / guess >= 2**MOST_DOUBLINGS:
            raise SpecError(simulation.unreachable_power(name, enough, target, power(enough)))
        enough *= 2
    while power(enough / 2) >= target:
        if guess / enough >= 2**MOST_DOUBLINGS:
            raise SpecError(simulation.power_without_effect(name, target))
        enough /= 2
    too_small = enough / 2
    for _ in range(HALVINGS):
        middle = (enough + too_small) / 2
        too_small, enough = (too_small, middle) if power(middle) >= target else (middle, enough)
    slope = (power(1.1 * enough) - power(0.9 * enough)) / abs(0.2 * enough)
    return enough, slope if slope > 0 else float("nan")
