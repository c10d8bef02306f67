"""Manipulation problems for the Panda that are feasible by construction.

Each is kept only if a witness, a motion that is scripted and tracked with Pinocchio and sampled by the judge, does it.
"""

import importlib.util
import itertools
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import coal
import numpy as np
import pinocchio as pin

from .robot import Arm, Array
from .session import BenchmarkError, Json

TOOL = "panda_grasptarget"
FINGERS = ["panda_leftfinger", "panda_rightfinger"]
PART = (0.04, 0.04, 0.1)
BOARD = 0.02
STEP = 0.01  # Of the tool between samples of a witness, in metres; it turns up to three times as many radians.
SAMPLE = 0.01  # Of any joint between collision samples.


class InfeasibleError(Exception):
    """The witness met a limit or an obstacle."""


def frame(azimuth: float, radius: float, height: float, yaw: float = 0) -> pin.SE3:
    """Level, and facing away from the base but for `yaw`."""
    position = np.array([radius * math.cos(azimuth), radius * math.sin(azimuth), height])
    return pin.SE3(pin.rpy.rpyToMatrix(0, 0, azimuth + yaw), position)


def shift(x: float, y: float, z: float) -> pin.SE3:
    return pin.SE3(np.eye(3), np.array([x, y, z], float))


def grasp(pitch: float, flip: float = 0) -> pin.SE3:
    """The tool in a part's frame: from above, or leaning towards the base by `pitch`."""
    turn = pin.rpy.rpyToMatrix(0, -pitch, 0) @ pin.rpy.rpyToMatrix(math.pi, 0, 0) @ pin.rpy.rpyToMatrix(0, 0, flip)
    return pin.SE3(turn, np.array([0, 0, 0.035]))


def pose(X: pin.SE3) -> Json:
    return {"xyz": X.translation.tolist(), "quat_xyzw": pin.Quaternion(X.rotation).coeffs().tolist()}


def box(name: str, size: tuple[float, float, float], X: pin.SE3) -> Json:
    return {"name": name, "box": {"size": list(size)}, "pose": pose(X)}


def goal(link: str, X: pin.SE3, speed: float | None = None) -> Json:
    return {"link": link, "pose": pose(X)} | ({"linear": {"speed": speed}} if speed else {})


def read_obj(file: str) -> coal.BVHModelOBBRSS:
    """Coal's own reader garbles an OBJ file that has lines as well as faces, and then misses real collisions."""
    rows = [line.split() for line in Path(file).read_text("utf-8").splitlines() if line.strip()]
    vertices = np.array([row[1:4] for row in rows if row[0] == "v"], float)
    faces = np.array([[int(corner.split("/")[0]) - 1 for corner in row[1:]] for row in rows if row[0] == "f"])
    mesh = coal.BVHModelOBBRSS()
    mesh.beginModel(len(faces), len(vertices))
    mesh.addVertices(vertices)
    mesh.addTriangles(faces)
    mesh.endModel()
    return mesh


class Witness:
    """Moves the tool along straight lines, within the joint limits, and has the judge's world sample the motion."""

    def __init__(self, data: Path, template: Json) -> None:
        spec = importlib.util.spec_from_file_location("judge", data / "tools" / "judge.py")
        if spec is None or spec.loader is None:
            raise BenchmarkError(f"there is no judge in {data}")
        self.judge: Any = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.judge)
        self.base = {key: template[key] for key in ("robot", "group", "limits", "start")}
        self.arm = Arm(Path(template["robot"]["model"]), list(template["start"]))
        files = (Path(template["robot"][key]) for key in ("model", "srdf"))
        for body in self.judge.load_robot(*files, ())[1].geometryObjects:  # The judge keeps what it has loaded.
            if body.meshPath.endswith(".obj"):
                body.geometry = read_obj(body.meshPath)
        self.home: Array = np.array(list(template["start"].values()))

    def track(self, q: Array, *poses: pin.SE3) -> list[Array]:
        arm, path = self.arm, [q]
        link = arm.model.getFrameId(TOOL)
        for first, last in itertools.pairwise([arm.link_pose(TOOL, q), *poses]):
            turn, travel = pin.log3(first.rotation.T @ last.rotation), last.translation - first.translation
            count = math.ceil(max(float(np.linalg.norm(travel)), float(np.linalg.norm(turn)) / 3, STEP) / STEP)
            for share in np.linspace(0, 1, count + 1)[1:]:
                wanted = pin.SE3(first.rotation @ pin.exp3(share * turn), first.translation + share * travel)
                for _ in range(4):
                    error = pin.log6(arm.link_pose(TOOL, q).actInv(wanted)).vector
                    jacobian = pin.computeFrameJacobian(arm.model, arm.data, arm.configuration(q), link)
                    q = q + np.linalg.lstsq(jacobian[:, arm.places], error, rcond=None)[0]
                if np.abs(q - path[-1]).max() > 0.15 or (q < arm.lower).any() or (q > arm.upper).any():
                    raise InfeasibleError
                path.append(q)
        return path

    def require_free(self, path: list[Array], obstacles: list[Json], held: Json | None = None) -> None:
        world = self.judge.World(self.base | {"obstacles": obstacles, "attached": [held] if held else []}, Path())
        for step in (20 * SAMPLE, SAMPLE):  # Most that collide are caught by the coarser.
            lines = [np.linspace(a, b, 2 + int(np.abs(b - a).max() / SAMPLE * 2)) for a, b in itertools.pairwise(path)]
            if self.judge.first_contact(world, self.arm.joints, np.vstack(lines), step):
                raise InfeasibleError


def swing(first: float, last: float, radius: float, height: float) -> list[pin.SE3]:
    return [frame(float(azimuth), radius, height) for azimuth in np.linspace(first, last, 8)]


def held_at(X_PT: pin.SE3, body: Json) -> Json:
    return body | {"link": TOOL, "pose": pose(X_PT.inverse()), "touch_links": FINGERS}


def bin_and_shelf(X_bin: pin.SE3, X_shelf: pin.SE3, wall: float, headroom: float) -> list[Json]:
    """Each frame is in the middle of the surface that parts stand on."""
    bodies = [box("bin_floor", (0.36, 0.4, BOARD), X_bin * shift(0, 0, -BOARD / 2))]
    for side in (-1, 1):
        bodies += [
            box(f"bin_end{side:+}", (0.01, 0.4, wall), X_bin * shift(side * 0.18, 0, wall / 2)),
            box(f"bin_side{side:+}", (0.36, 0.01, wall), X_bin * shift(0, side * 0.2, wall / 2)),
            box(f"shelf_side{side:+}", (0.3, BOARD, headroom), X_shelf * shift(0, side * 0.25, headroom / 2)),
            box(f"board{side:+}", (0.3, 0.5, BOARD), X_shelf * shift(0, 0, (headroom + side * (headroom + BOARD)) / 2)),
        ]
    return [*bodies, box("shelf_back", (BOARD, 0.5, headroom), X_shelf * shift(0.15, 0, headroom / 2))]


def cycle(witness: Witness, draw: random.Random) -> Json:
    """From home to a part in a bin, to a shelf, and home. Of four grasps, the witness takes one that leans."""
    side = draw.choice((-1, 1))
    at_bin, at_shelf = side * draw.uniform(0.3, 1.2), -side * draw.uniform(0.7, 1.6)
    X_bin = frame(at_bin, draw.uniform(0.45, 0.6), draw.uniform(-0.1, 0.15), draw.uniform(-0.3, 0.3))
    X_shelf = frame(at_shelf, draw.uniform(0.7, 0.8), draw.uniform(0.15, 0.45), draw.uniform(-0.3, 0.3))
    fixed = bin_and_shelf(X_bin, X_shelf, draw.uniform(0.08, 0.14), draw.uniform(0.28, 0.38))
    X_pick = X_bin * shift(draw.uniform(0, 0.1), draw.uniform(-0.08, 0.08), PART[2] / 2)
    X_place = X_shelf * shift(draw.uniform(-0.1, 0), draw.uniform(-0.1, 0.1), PART[2] / 2)
    above, lifted = X_pick * shift(0, 0, 0.12), X_pick * shift(0, 0, 0.18)
    over, back = X_place * shift(0, 0, 0.03), X_place * shift(-0.12, 0, 0.02)
    X_PT = grasp(0.8)

    reach = witness.track(witness.home, *(X * X_PT for X in (*swing(0, at_bin, 0.45, 0.45), above, X_pick)))
    way = (lifted, *swing(at_bin, at_shelf, 0.45, 0.45), over * shift(-0.2, 0, 0), over, X_place)
    carry = witness.track(reach[-1], *(X * X_PT for X in way))
    leave = witness.track(carry[-1], *(X * X_PT for X in (back, *swing(at_shelf, 0, 0.45, 0.45))))
    witness.require_free(reach, [*fixed, box("part", PART, X_pick)])
    # The judge would take a part that stands on its support for a collision, so it is given one 0.2 mm shorter.
    witness.require_free(carry, fixed, held_at(X_PT, box("part", (PART[0], PART[1], PART[2] - 2e-4), X_pick)))
    witness.require_free([*leave, witness.home], [*fixed, box("part", PART, X_place)])

    grasps = [grasp(pitch, flip) for pitch in (0, 0.8) for flip in (0, math.pi)]
    task = [
        {"move": [goal(TOOL, above * one) for one in grasps]},
        {"move": [goal(TOOL, X_pick * one, 0.25) for one in grasps]},
        {"attach": {"object": "part", "link": TOOL, "touch_links": FINGERS}},
        {"move": goal("part", lifted, 0.25)},
        {"move": goal("part", over)},
        {"move": goal("part", X_place, 0.1)},
        {"detach": {"object": "part"}},
        {"move": [goal(TOOL, back * one, 0.25) for one in grasps]},
        {"move": {"joints": witness.base["start"]}},
    ]
    return witness.base | {"obstacles": [*fixed, box("part", PART, X_pick)], "task": task}


def level_carry(witness: Witness, draw: random.Random) -> Json:
    """A cup, held from the side or from above, goes past a fence and some boxes."""
    side = draw.choice((-1, 1))
    first, last = side * draw.uniform(0.6, 1.5), -side * draw.uniform(0.6, 1.5)
    ends = [frame(at, draw.uniform(0.5, 0.7), draw.uniform(0.15, 0.4), draw.uniform(-0.4, 0.4)) for at in (first, last)]
    X_PT, height = grasp(draw.choice((0, 0.8, math.pi / 2))), draw.uniform(0.3, 0.5)
    fence = box("fence", (0.7, 0.02, height), frame(draw.uniform(-0.2, 0.2), draw.uniform(0.6, 0.7), height / 2))
    obstacles = [box("table", (2, 2, 0.04), shift(0, 0, -0.03)), fence]
    for i in range(4):
        size = (draw.uniform(0.05, 0.2), draw.uniform(0.05, 0.2), draw.uniform(0.05, 0.2))
        obstacles.append(box(f"box{i}", size, frame(draw.uniform(-2, 2), draw.uniform(0.4, 0.9), draw.uniform(0, 0.9))))
    cup = held_at(X_PT, {"name": "cup", "cylinder": {"radius": 0.035, "length": 0.1}})

    start = witness.track(witness.home, *(X * X_PT for X in (*swing(0, first, 0.55, 0.5), ends[0])))[-1]
    path = witness.track(start, *(X * X_PT for X in (*swing(first, last, 0.55, height + 0.15), ends[1])))
    witness.require_free(path, obstacles, cup)
    level = {"link": "cup", "axis": [0, 0, 1], "along": [0, 0, 1], "max_angle": draw.choice((0.02, 0.05, 0.1, 0.2))}
    return witness.base | {
        "obstacles": obstacles,
        "attached": [cup],
        "constraints": [level],
        "start": dict(zip(witness.arm.joints, start.tolist(), strict=True)),
        "goal": goal("cup", ends[1]),
    }


def feasible(witness: Witness, kind: str, count: int) -> Iterator[Json]:
    make = {"cycle": cycle, "level": level_carry}[kind]
    for number in range(count):
        draw = random.Random(number)
        for _ in range(1000):
            try:
                yield {"name": f"{kind}/{number:03}"} | make(witness, draw)
                break
            except InfeasibleError:
                continue
        else:
            raise BenchmarkError(f"no witness was found for {kind} {number}")
