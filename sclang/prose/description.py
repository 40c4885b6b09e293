"""One result in words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Description:
    """Plain text throughout, with spec words in `backticks`. `meaning` quotes the figures found."""

    title: str
    meaning: str
    rests_on: tuple[str, ...]
    methods: str
    references: tuple[str, ...]
