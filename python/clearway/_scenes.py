"""Scenes, as files or as dicts of the same form, and the files that their motions become."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base import Array, FileName, InputError, Native, warn_caller
from ._collision import World
from ._planner import Planner
from ._request import PlanOptions
from ._results import (
    AnyMotion,
    ArmMotions,
    ArmResult,
    ArmsCheckResult,
    ArmsResult,
    CheckResult,
    IkResult,
    PlanResult,
    ViewResult,
    as_arm_segments,
    as_segments,
)
from ._stdlib import Unpack

Scene: TypeAlias = FileName | Mapping[str, Any]


class Source(NamedTuple):
    """A scene as the extension takes it: JSON and the folder of its relative paths, or no text and a file."""

    text: str | None
    path: str


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}, which JSON cannot")


def as_source(scene: Scene, folder: FileName | None) -> Source:
    base = Path("" if folder is None else folder)
    if isinstance(scene, str | os.PathLike):
        return Source(None, str(base / scene))
    if not isinstance(scene, Mapping):
        raise TypeError(f"a scene must be a path or a dict, not {type(scene).__name__}")
    try:
        return Source(json.dumps(scene, default=_plain, allow_nan=False), str(base))
    except (TypeError, ValueError) as error:
        raise InputError(f"scene: {error}") from None


@dataclass(frozen=True, eq=False)
class SceneSetup:
    """What a scene describes, for use with the rest of the package."""

    planner: Planner
    world: World
    start: Array
    warnings: list[str]


class SceneRunner(Native):
    """Answers scenes from any number of threads, and keeps the last few robots that it loaded.

    It does not notice later edits to a robot's files. A scene's path, and the paths in a dict, are relative to
    `folder`, or else to the working folder.
    """

    def __init__(self, *, folder: FileName | None = None) -> None:
        self._adopt(_core.make_runner())
        self._folder = folder

    def set_up(self, scene: Scene) -> SceneSetup:
        """The scene's planner, world and start. It needs no goal."""
        return _core.scene_set_up(self, as_source(scene, self._folder))

    def plan(
        self, scene: Scene, *, cancel: threading.Event | None = None, **options: Unpack[PlanOptions]
    ) -> PlanResult:
        """Plans the scene's goal or task. The options are those of `Planner.plan`, and replace the scene's.

        For a scene with `arms`, the result is an `ArmsResult`.
        """
        return _core.scene_plan(self, as_source(scene, self._folder), options, cancel)

    def plan_arms(
        self, scene: Scene, *, cancel: threading.Event | None = None, **options: Unpack[PlanOptions]
    ) -> ArmsResult:
        """As `plan`, for a scene that must have `arms`."""
        return _core.scene_plan_arms(self, as_source(scene, self._folder), options, cancel)

    def check_arms(
        self, scene: Scene, motions: ArmMotions, *, timeout: float | None = None, cancel: threading.Event | None = None
    ) -> ArmsCheckResult:
        """Proves or refutes a result, or motions by the arms' names, at the scene's `begins` and for its `skew`."""
        source = as_source(scene, self._folder)
        return _core.scene_check_arms(self, source, as_arm_segments(motions), {"timeout": timeout}, cancel)

    def solve_ik(
        self, scene: Scene, *, cancel: threading.Event | None = None, **options: Unpack[PlanOptions]
    ) -> IkResult:
        """Collision-free configurations that reach the scene's pose goal."""
        return _core.scene_solve_ik(self, as_source(scene, self._folder), options, cancel)

    def check(
        self,
        scene: Scene,
        motion: AnyMotion | ArmMotions,
        *,
        mass_error: float | None = None,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
    ) -> CheckResult:
        """Proves or refutes that a result, a trajectory or segments do what the scene asks, within its timeout."""
        if isinstance(motion, ArmsResult | Mapping):
            if mass_error is not None:
                raise InputError("mass_error is for one robot, but the motions are those of arms")
            return self.check_arms(scene, motion, timeout=timeout, cancel=cancel)
        source = as_source(scene, self._folder)
        return _core.scene_check(self, source, as_segments(motion), mass_error, {"timeout": timeout}, cancel)

    def retime(
        self,
        scene: Scene,
        joint_names: Sequence[str],
        path: ArrayLike,
        *,
        tolerance: float | None = None,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
    ) -> PlanResult:
        """Times and proves a path in the scene's world, under its limits, constraints and timeout."""
        source = as_source(scene, self._folder)
        return _core.scene_retime(self, source, joint_names, path, tolerance, {"timeout": timeout}, cancel)


def plan(
    scene: Scene,
    *,
    folder: FileName | None = None,
    cancel: threading.Event | None = None,
    **options: Unpack[PlanOptions],
) -> PlanResult:
    """Plans a scene, which is a path or a dict. It loads the robot afresh: a `SceneRunner` keeps it."""
    return SceneRunner(folder=folder).plan(scene, cancel=cancel, **options)


def export_motion(
    segments: AnyMotion | ArmMotions,
    /,
    format: Literal["csv", "ros2", "mcap"],
    *,
    rate: float | None = None,
    motion: int | None = None,
    scene: Scene | None = None,
    stamp: float | None = None,
    arm: str | None = None,
    folder: FileName | None = None,
) -> bytes:
    """A result, a trajectory or segments as a file for another program. It converts, and does not check.

    `rate` is in samples a second, `motion` picks one of a task's, and `scene` gives an MCAP file its transforms.
    `stamp` is the controller's time, in seconds, at a ros2 goal's first point; a moving start needs it.
    `arm` names one of several arms. Warns of what the reader may refuse.
    """
    source = None if scene is None else as_source(scene, folder)
    if isinstance(segments, ArmResult):
        arm = arm or segments.name
        segments = {segments.name: segments}
    if isinstance(segments, ArmsResult | Mapping):
        data, warnings = _core.export_arm(as_arm_segments(segments), arm or "", format, rate, motion, source, stamp)
    elif arm is not None:
        raise InputError("arm is for the result of several arms, but this is one robot's motion; leave it out")
    else:
        data, warnings = _core.export_motion(as_segments(segments), format, rate, motion, source, stamp)
    warn_caller(warnings)
    return data


def view(scene: Scene, motion: AnyMotion | ArmMotions | None = None, *, folder: FileName | None = None) -> ViewResult:
    """A web page of the scene and a motion, which it checks. With no motion, it plans one."""
    if isinstance(motion, ArmsResult | Mapping):
        return _core.view_arms(as_source(scene, folder), as_arm_segments(motion))
    return _core.view(as_source(scene, folder), None if motion is None else as_segments(motion))
