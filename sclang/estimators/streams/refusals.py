"""Requests about behaviour streams that cannot be met."""

import math
from numbers import Integral


class StreamError(ValueError):
    """The message is a sentence for the researcher."""


def require_positive(value: float, what: str) -> None:
    if not 0 < value < math.inf:
        raise StreamError(f"{what} must be a number above zero, but it is {value:g}.")


def require_not_negative(value: float, what: str) -> None:
    if not 0 <= value < math.inf:
        raise StreamError(f"{what} must be a number that is zero or more, but it is {value:g}.")


def require_count(value: int, what: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise StreamError(f"{what} must be a whole number, {least} or more, but it is {value}.")
