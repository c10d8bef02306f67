"""A tool path as the other planners get it, a list of poses, and the one check that all their answers are put to."""

import importlib
import math
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
import pinocchio as pin

from .robot import Array
from .session import BenchmarkError, Json

# Closer samples leave less unchecked between them, and cost the other planners time.
SPACING = 0.01  # In metres.
TURN = 0.05  # In radians.
MAX_JUMP = 0.5  # A joint that moves more radians than this between two samples has changed branch, and left the path.
LIMIT_SLACK = 1e-4  # An optimiser may end this far past a joint limit.


def load_judge(data: Path) -> ModuleType:
    """The module `judge_follow`, which imports `judge` from beside it."""
    folder = str(data / "tools")
    if folder not in sys.path:
        sys.path.append(folder)
    return importlib.import_module("judge_follow")


def planned_joints(scene: Json, model: pin.Model) -> list[str]:
    """Those of a list, or of an SRDF group that is made of joints or of one chain."""
    if isinstance(scene["group"], list):
        return list(scene["group"])
    group = ET.parse(scene["robot"]["srdf"]).find(f"group[@name='{scene['group']}']")
    if group is None or {part.tag for part in group} not in ({"joint"}, {"chain"}):
        raise BenchmarkError(f"the group of {scene['name']} is neither joints nor a chain")
    if group[0].tag == "joint":
        return [joint.attrib["name"] for joint in group]
    base, tip = (model.frames[model.getFrameId(group[0].attrib[end])].parentJoint for end in ("base_link", "tip_link"))
    return [model.names[joint] for joint in model.supports[tip] if joint not in model.supports[base]]


@dataclass(frozen=True)
class Progress:
    share: float  # Of the samples, those before the first that fails.
    stopped_by: str | None = None


class SampledPath:
    """A scene's path, without its blends and speeds. Frames: F the path's, L the link, T where the link should be."""

    def __init__(self, judge: ModuleType, scene: Json) -> None:
        goal = scene["goal"]
        self.scene = scene
        self.pose_of = judge.judge.pose_of
        self.world = judge.judge.World(scene, Path())
        self.joints = planned_joints(scene, self.world.model)
        found = [self.world.joint(name) for name in self.joints]
        if any(joint.nq != 1 for joint in found):
            raise BenchmarkError(f"{scene['name']} has a continuous joint, which the benchmarks cannot take")
        self.places, self.columns = [joint.idx_q for joint in found], [joint.idx_v for joint in found]
        self.revolute = np.array([np.any(joint.createData().S.ravel()[3:]) for joint in found])
        self.lower: Array = self.world.model.lowerPositionLimit[self.places]
        self.upper: Array = self.world.model.upperPositionLimit[self.places]
        self.whole: Array = self.world.configuration({})
        self.start: Array = self.whole[self.places]
        self.link, self.frame = judge.mount(self.world, goal["link"]), judge.mount(self.world, goal.get("frame"))
        self.axis = np.array(goal["free_axis"]) / np.linalg.norm(goal["free_axis"]) if "free_axis" in goal else None
        self.tolerance = {"position": 5e-4, "orientation": 5e-3} | goal.get("tolerance", {})
        pieces = judge.pieces_of(goal, Path())
        rows = list(pieces[0].at(np.zeros(1)))
        for piece in pieces:
            steps = math.ceil(max(piece.length / SPACING, piece.turn / TURN) - 1e-6)
            rows.extend(piece.at(np.linspace(0, 1, steps + 1)[1:]))
        self.poses = [pin.XYZQUATToSE3(row) for row in rows]

    def error(self, q: Array, X_FT: pin.SE3) -> tuple[Array, Array]:
        """The move and the turn that take the link to a pose, in the link's axes, and their Jacobian."""
        model, data = self.world.model, self.world.data
        self.whole[self.places] = q
        pin.computeJointJacobians(model, data, self.whole)
        X_WL, X_WF = (data.oMi[joint] * placement for joint, placement in (self.link, self.frame))
        of_link, of_frame = (pin.getJointJacobian(model, data, on[0], pin.WORLD) for on in (self.link, self.frame))
        jacobian = (X_WL.toActionMatrixInverse() @ (of_link - of_frame))[:, self.columns]
        X_LT = X_WL.actInv(X_WF * X_FT)
        if self.axis is None:
            return np.concatenate([X_LT.translation, pin.log3(X_LT.rotation)]), jacobian
        least_turn = pin.Quaternion.FromTwoVectors(self.axis, X_LT.rotation @ self.axis)
        jacobian[3:] -= np.outer(self.axis, self.axis @ jacobian[3:])
        return np.concatenate([X_LT.translation, pin.log3(least_turn.matrix())]), jacobian

    def fault(self, q: Array, X_FT: pin.SE3) -> str | None:
        error, _ = self.error(q, X_FT)
        distance, angle = np.linalg.norm(error[:3]), np.linalg.norm(error[3:])
        if not (distance <= self.tolerance["position"] and angle <= self.tolerance["orientation"]):
            return "off the path"
        if np.any(q < self.lower - LIMIT_SLACK) or np.any(q > self.upper + LIMIT_SLACK):
            return "joint limit"
        return "collision" if self.world.contact(dict(zip(self.joints, q, strict=True))) else None

    def progress(self, configurations: Iterable[Array]) -> Progress:
        """How far these get, one for each pose. None is asked for after the first that fails."""
        previous = None
        for index, (X_FT, q) in enumerate(zip(self.poses, configurations, strict=True)):
            fault = self.fault(q, X_FT)
            if not fault and previous is not None and np.abs(q - previous).max() > MAX_JUMP:
                fault = "jump"
            if fault:
                return Progress(index / len(self.poses), fault)
            previous = q
        return Progress(1)
