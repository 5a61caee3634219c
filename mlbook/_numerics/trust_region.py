"""Climb to a local maximum by Newton's method within a trust region.

It takes a fraction of the steps of L-BFGS, and where the function is undefined it can step back.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlbook._checks import Array

MAX_STEPS = 300
LEAST_GAIN, LARGE_GAIN = 1e-8, 0.3
LONGEST_STEP = 3.0  # A longer leap tends to land on a plateau.
DAMPINGS = 1.25 ** np.arange(-120, 2)  # in units of ‖gradient‖ / radius


class Point(NamedTuple):
    """A place on the climb, and the shape of the function there. `curvature` stands in for minus the Hessian."""

    place: Array
    height: float
    gradient: Array
    curvature: Array


def climb(attempt: Callable[[Array, float], Point | None], here: Point) -> tuple[Point, bool]:
    """Return the highest point reached from `here`, and whether the climb had finished.

    `attempt(place, height)` gives the point at `place`, or None if it is undefined or no higher than `height`.
    """
    radius = 1.0
    for _ in range(MAX_STEPS):
        step = _newton_step(here.gradient, here.curvature, radius)
        promised = step @ here.gradient - step @ here.curvature @ step / 2
        if not promised > LEAST_GAIN:
            return here, True
        there = attempt(here.place + step, here.height)
        if there is None:
            radius = float(np.linalg.norm(step)) / 4
            continue
        if there.height - here.height > promised / 2:
            radius = min(2 * radius, LONGEST_STEP)
        # Near the top, what the steps have shown of the curvature is worth more than a fresh estimate.
        curvature = there.curvature if there.height - here.height > LARGE_GAIN else here.curvature
        here = there._replace(curvature=_corrected(curvature, step, here.gradient - there.gradient))
    return here, False


def _newton_step(gradient: Array, curvature: Array, radius: float) -> Array:
    """Return (curvature + damping·I)⁻¹·gradient, with about the least damping that keeps it within `radius`."""
    values, vectors = np.linalg.eigh(curvature)
    dampings = np.linalg.norm(gradient) / radius * DAMPINGS
    steps = (gradient @ vectors) / (np.maximum(values, 0) + dampings[:, None])
    return vectors @ steps[np.argmax(np.linalg.norm(steps, axis=1) <= radius)]


def _corrected(curvature: Array, step: Array, fall: Array) -> Array:
    """Make the curvature agree with the fall in the gradient over the last step, by one BFGS update."""
    expected = curvature @ step
    if not 0 < step @ expected < 100 * step @ fall:
        return curvature
    return curvature - np.outer(expected, expected) / (step @ expected) + np.outer(fall, fall) / (step @ fall)
