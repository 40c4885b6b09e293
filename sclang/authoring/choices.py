"""What `init` offers for the settings that it must not guess."""

from typing import NamedTuple


class Recording(NamedTuple):
    """`details` are the arguments that only the researcher knows, with made-up values."""

    meaning: str
    details: str = ""


_INTERVALS = "active = 10 s, intervals = 60"
RECORDINGS = {
    "event_count(scale = count)": Recording("times that it happened in a session"),
    "event_count(scale = per_minute)": Recording("times per minute", "session = 10 min"),
    "continuous(scale = percent)": Recording(
        "share of the time, timed throughout", "session = 10 min"
    ),
    "momentary(scale = percent)": Recording(
        "share of moments (momentary time sampling)", "intervals = 60"
    ),
    "partial_interval(scale = percent)": Recording("share of intervals with any of it", _INTERVALS),
    "whole_interval(scale = percent)": Recording("share of intervals filled by it", _INTERVALS),
    "trials(scale = percent)": Recording("share of trials or items", "count = 20"),
    "latency": Recording("time until it began"),
    "score": Recording("some other score"),
}
SCALES = {"proportion": "proportions, from 0 to 1", "percent": "percentages, from 0 to 100"}
GROUP_DESIGNS = {"randomized": "at random", "observational": "not at random"}
DIRECTIONS = {"increase": "higher is better", "decrease": "lower is better"}
