"""Reliability studies in which raters score classes."""

from functools import partial
from math import sqrt

import numpy as np

from benchmarks.coverage.measuring import Drawn, Target


def ratings(classes, raters, rated, variances, rng, _):
    pairs = np.arange(classes * raters)
    room, rater = np.divmod(rng.choice(pairs, round(rated * len(pairs)), replace=False), raters)
    of_class, of_rater, of_both = map(sqrt, variances)
    score = rng.normal(0, of_class, classes)[room] + rng.normal(0, of_rater, raters)[rater]
    return {"class": room, "rater": rater, "score": rng.normal(score, of_both)}


def study(data, classes, raters, rated, variances, whole=False):
    of_class, of_rater, of_both = variances
    absolute = of_class / (of_class + (of_rater + of_both) / 2)
    targets = [Target("reliability(rater = 2)", absolute, None)]
    targets += whole * [
        # This has only bounds. Were a rater to repeat a rating exactly, the truth is the lower one.
        Target("reliability(rater = 2, replicates = 2)", absolute, None),
        Target(
            "reliability(rater = 2, error = relative)", of_class / (of_class + of_both / 2), None
        ),
        Target("variance_components()", of_class, None, term="class"),
        Target("variance_components()", of_rater, None, term="rater"),
        Target("facet_correlations()", of_class / sum(variances), None, term="rater"),
    ]
    design = "design generalizability(object = class, facets = [rater])"
    draw = partial(ratings, classes, raters, rated, variances)
    return Drawn(data, design, "outcome = score", draw, targets, 1000)


SETTINGS = [
    study("30 classes, 3 raters", 30, 3, 1, (1, 0.5, 0.5), whole=True),
    study("10 classes, 4 raters, 70% rated", 10, 4, 0.7, (1, 0.5, 0.5)),
    study("40 classes, 8 raters, 35% rated, weak signal", 40, 8, 0.35, (0.1, 0.5, 0.5)),
]
