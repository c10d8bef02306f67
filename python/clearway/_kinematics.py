"""Poses, kinematics and dynamics. `q` has one value for each joint, in the order of `group.joint_names`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base import Array, InputError, Native
from ._model import JointGroup
from ._request import PoseGoal
from ._stdlib import Unpack


def make_pose(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike | None = None, *, quat_xyzw: ArrayLike | None = None) -> Array:
    """The 4 x 4 pose at `xyz`, turned by roll, pitch and yaw as in URDF, or by a quaternion of any length."""
    pose = _core.make_pose(xyz, (0, 0, 0) if rpy is None else rpy)
    if quat_xyzw is None:
        return pose
    if rpy is not None:
        raise InputError("give either rpy or quat_xyzw, not both")
    quaternion = np.asarray(quat_xyzw, dtype=float)
    length = np.linalg.norm(quaternion)
    if quaternion.shape != (4,) or not 1e-100 < length < np.inf:
        raise InputError("quat_xyzw must be four finite numbers that are not all zero")
    x, y, z, w = quaternion / length
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose[:3, :3] += 2 * w * cross + 2 * cross @ cross
    return pose


def link_pose(group: JointGroup, link: str, q: ArrayLike) -> Array:
    """The 4 x 4 pose of a link in the world. Joint limits are not checked."""
    return _core.link_pose(group, link, q)


def link_poses(group: JointGroup, q: ArrayLike) -> dict[str, Array]:
    """The pose of every link in the world, by name."""
    return _core.link_poses(group, q)


def link_jacobian(group: JointGroup, link: str, q: ArrayLike) -> Array:
    """The 6 x n map from joint velocities to the link's linear and then angular velocity, in the world's axes."""
    return _core.link_jacobian(group, link, q)


def inverse_kinematics(group: JointGroup, goal: PoseGoal, q_near: ArrayLike, seed: int = 0) -> Array | None:
    """One configuration inside the limits that reaches the goal, or None. `Planner.solve_ik` also avoids collisions."""
    return _core.inverse_kinematics(group, goal, q_near, seed)


@dataclass(frozen=True, eq=False)
class Payload:
    """A rigid load on a link. `com`, its centre of mass, and `inertia` about that point are in the link's frame."""

    link: str
    mass: float
    com: ArrayLike = (0, 0, 0)
    inertia: ArrayLike = ((0, 0, 0), (0, 0, 0), (0, 0, 0))


class DynamicsOptions(TypedDict, total=False):
    gravity: ArrayLike
    damping: bool
    friction: bool
    payloads: Sequence[Payload]


class Dynamics(Native):
    """The rigid-body dynamics of a group. Immutable. Options: `gravity`, `damping`, `friction` and `payloads`."""

    def __init__(self, group: JointGroup, **options: Unpack[DynamicsOptions]) -> None:
        self._adopt(_core.make_dynamics(group, options))

    def inverse(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        """The torques that give the accelerations `a` at positions `q` and velocities `v`."""
        return _core.inverse_dynamics(self, q, v, a)

    def mass_matrix(self, q: ArrayLike) -> Array:
        return _core.mass_matrix(self, q)

    def forward(self, q: ArrayLike, v: ArrayLike, tau: ArrayLike) -> Array:
        """The accelerations that the torques `tau` give."""
        return _core.forward_dynamics(self, q, v, tau)
