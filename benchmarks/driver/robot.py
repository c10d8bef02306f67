"""A robot as Pinocchio and Coal see it. They share no code with clearway."""

import itertools
import math
import xml.etree.ElementTree as ET
from pathlib import Path

import coal
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from .session import BenchmarkError

Array = NDArray[np.float64]


def read_urdf(file: Path) -> ET.Element:
    """With the paths of its meshes made absolute, and without what is not needed here and draws warnings."""
    root = ET.parse(file).getroot()
    for link in root.iterfind("link"):
        for unused in (*link.findall("visual"), *link.findall("inertial")):
            link.remove(unused)
    for mesh in root.iterfind("link/collision/geometry/mesh"):
        mesh.set("filename", str(file.parent / mesh.attrib["filename"].removeprefix("package://")))
    return root


def mesh_files(urdf: Path) -> list[str]:
    """Each collision mesh once, however many links use it."""
    return sorted({mesh.attrib["filename"] for mesh in read_urdf(urdf).iterfind("link/collision/geometry/mesh")})


class Arm:
    """Some joints of a robot. The others stay at zero."""

    def __init__(self, urdf: Path, joints: list[str]) -> None:
        self.joints = joints
        self.text = ET.tostring(read_urdf(urdf), encoding="unicode")
        self.model = pin.buildModelFromXML(self.text)
        self.data = self.model.createData()
        found = [self.model.joints[self.model.getJointId(name)] for name in joints]
        if any(joint.nq != 1 for joint in found):
            raise BenchmarkError(f"{urdf} has a continuous joint, which the benchmarks cannot take")
        self.places = [joint.idx_q for joint in found]
        self.lower: Array = self.model.lowerPositionLimit[self.places]
        self.upper: Array = self.model.upperPositionLimit[self.places]
        root = ET.fromstring(self.text)
        for i, name in enumerate(joints):  # Clearway keeps soft limits, which Pinocchio does not read.
            soft = root.find(f"joint[@name='{name}']/safety_controller[@soft_lower_limit][@soft_upper_limit]")
            if soft is not None:
                self.lower[i] = max(self.lower[i], float(soft.attrib["soft_lower_limit"]))
                self.upper[i] = min(self.upper[i], float(soft.attrib["soft_upper_limit"]))

    def configuration(self, q: Array) -> Array:
        whole: Array = pin.neutral(self.model)
        whole[self.places] = q
        return whole

    def link_pose(self, link: str, q: Array) -> pin.SE3:
        pin.framesForwardKinematics(self.model, self.data, self.configuration(q))
        return self.data.oMf[self.model.getFrameId(link)].copy()


class BallCover:
    """Balls of one radius that cover an arm's surface: one for each cell of a grid that a link touches."""

    CELL = 0.03
    RADIUS = CELL * math.sqrt(3) / 2
    STEP = 0.02  # The farthest that a ball moves between two samples of a path.

    def __init__(self, arm: Arm) -> None:
        self.arm = arm
        geometry = pin.buildGeomFromUrdfString(arm.model, arm.text, pin.GeometryType.COLLISION)
        self.bodies = [(body.parentJoint, self.cells(body)) for body in geometry.geometryObjects]

    def cells(self, body: pin.GeometryObject) -> Array:
        """Their centres, in the frame of the body's joint."""
        body.geometry.computeLocalAABB()
        bounds, cube = body.geometry.aabb_local, coal.Box(self.CELL, self.CELL, self.CELL)
        ticks = [np.arange(a, b + self.CELL / 2, self.CELL) for a, b in zip(bounds.min_, bounds.max_, strict=True)]
        centres = []
        for centre in map(np.array, itertools.product(*ticks)):
            at = coal.Transform3s(np.eye(3), centre)
            if coal.collide(
                body.geometry, coal.Transform3s(), cube, at, coal.CollisionRequest(), coal.CollisionResult()
            ):
                centres.append(body.placement.act(centre))
        return np.array(centres)

    def centres(self, q: Array) -> Array:
        pin.forwardKinematics(self.arm.model, self.arm.data, self.arm.configuration(q))
        poses = [self.arm.data.oMi[joint] for joint, _ in self.bodies]
        return np.concatenate([p @ X.rotation.T + X.translation for (_, p), X in zip(self.bodies, poses, strict=True)])

    def sweep(self, path: Array) -> Array:
        """The centres of the balls at samples along the straight motions between a path's corners."""
        samples = [self.centres(path[0])]
        for start, end in itertools.pairwise(path):
            count = 4
            while True:
                part = np.array([self.centres(q) for q in np.linspace(start, end, count + 1)])
                longest = float(np.linalg.norm(np.diff(part, axis=0), axis=2).max())
                if longest <= self.STEP:
                    break
                count = math.ceil(1.1 * count * longest / self.STEP)
            samples.extend(part[1:])
        return np.concatenate(samples)
