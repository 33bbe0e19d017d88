"""Scores with their 95% intervals, from resampling the photos."""

from collections.abc import Callable
from functools import partial

import numpy as np

RESAMPLES = 1000

Estimate = dict[str, float]


def bootstrap(rows: np.ndarray, statistic: Callable[[np.ndarray], float] = np.mean) -> Estimate:
    """A statistic of per-photo rows, and its interval."""
    random = np.random.default_rng(0)
    draws = [statistic(rows[random.integers(len(rows), size=len(rows))]) for _ in range(RESAMPLES)]
    values = (statistic(rows), *np.percentile(draws, (2.5, 97.5)))
    return {name: round(float(value), 4) for name, value in zip(("value", "low", "high"), values, strict=True)}


def means(rows: np.ndarray, *names: str) -> dict[str, Estimate]:
    """For rows of (sums..., count), each named column's mean."""

    def mean(column: int, rows: np.ndarray) -> float:
        return rows[:, column].sum() / rows[:, -1].sum()

    return {name: bootstrap(rows, partial(mean, column)) for column, name in enumerate(names)}
