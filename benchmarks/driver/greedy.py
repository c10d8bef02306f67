"""The usual baseline for tool paths: damped least squares from each pose to the next, with no look ahead."""

import math
from collections.abc import Iterator

import numpy as np
import pinocchio as pin

from .robot import Array
from .sampled_path import SampledPath

DAMPING = 1e-3  # More is steadier near a singularity, and converges more slowly.
MAX_STEP = 0.3  # Of any joint in one iteration.
MAX_ITERATIONS = 60
CONVERGED = 1e-6
RESTARTS = 100  # More are likelier to find the solution nearest the start.


def converge(path: SampledPath, q: Array, X_FT: pin.SE3, clamped: bool = False) -> Array:
    for _ in range(MAX_ITERATIONS):
        error, jacobian = path.error(q, X_FT)
        if np.abs(error).max() < CONVERGED:
            break
        step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + DAMPING**2 * np.eye(6), error)
        q = q + step * MAX_STEP / max(MAX_STEP, np.abs(step).max())
        if clamped:
            q = np.clip(q, path.lower, path.upper)
    return q


def wound_to_start(path: SampledPath, q: Array) -> Array:
    """With each revolute joint on the turn nearest the start, of those within its limits."""
    turns = np.clip(
        np.round((path.start - q) / math.tau),
        np.ceil((path.lower - q) / math.tau),
        np.floor((path.upper - q) / math.tau),
    )
    wound: Array = q + math.tau * turns * path.revolute
    return wound


def nearest_solution(path: SampledPath) -> Array | None:
    """Of the collision-free solutions for the first pose that are found from the start and from random seeds."""
    seeds = [path.start, *np.random.default_rng(1).uniform(path.lower, path.upper, (RESTARTS, len(path.joints)))]
    found = [wound_to_start(path, converge(path, seed, path.poses[0])) for seed in seeds]
    found.sort(key=lambda q: math.dist(q, path.start))
    return next((q for q in found if not path.fault(q, path.poses[0])), None)


def track(path: SampledPath, q: Array, clamped: bool = False) -> Iterator[Array]:
    """One configuration for each pose. If `clamped`, it leaves the path rather than pass a joint limit."""
    for X_FT in path.poses:
        q = converge(path, q, X_FT, clamped)
        yield q
