"""Inverse kinematics against TRAC-IK. Pinocchio makes the poses and checks every answer."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pinocchio as pin

from .report import mean, median, number, paragraph, percent, table
from .robot import Arm, Array
from .session import Session, run

CHAINS = {
    "panda": ("panda_link0", "panda_hand"),
    "ur5": ("offset_link", "ee_link"),
    "fetch": ("base_link", "gripper_link"),
}
POSES = 10_000
TOLERANCE = 1e-5
TRAC_IK_TIMEOUT = 0.005


@dataclass(frozen=True)
class Answer:
    microseconds: float
    q: Array | None


class Task:
    """Seeded poses that a robot's hand can reach."""

    def __init__(self, session: Session, robot: str, count: int) -> None:
        scene = session.problems(robot).scenes[0]
        self.urdf = Path(scene["robot"]["model"])
        self.root, self.tip = CHAINS[robot]
        self.arm = Arm(self.urdf, list(scene["start"]))
        self.middle = (self.arm.lower + self.arm.upper) / 2
        configurations = np.random.default_rng(1).uniform(self.arm.lower, self.arm.upper, (count, len(self.middle)))
        self.poses = [self.arm.link_pose(self.tip, q) for q in configurations]
        self.rows: list[list[float]] = [pin.SE3ToXYZQUAT(pose).tolist() for pose in self.poses]

    def is_right(self, pose: pin.SE3, q: Array, tolerance: float) -> bool:
        error = pose.actInv(self.arm.link_pose(self.tip, q))
        distance = max(np.linalg.norm(error.translation), np.linalg.norm(pin.log3(error.rotation)))
        inside = np.all(self.arm.lower - 1e-9 <= q) and np.all(q <= self.arm.upper + 1e-9)
        return bool(inside and distance <= tolerance + 1e-12)

    def count(self, answers: list[Answer], tolerance: float) -> tuple[int, int]:
        """How many answers are right, and how many are wrong."""
        pairs = zip(self.poses, answers, strict=True)
        verdicts = [self.is_right(pose, answer.q, tolerance) for pose, answer in pairs if answer.q is not None]
        return verdicts.count(True), verdicts.count(False)


def solve_with_clearway(session: Session, task: Task) -> list[Answer]:
    command = [session.program("solve_ik"), task.urdf, task.tip, str(TOLERANCE), *task.arm.joints]
    printed = run([str(word) for word in command], stdin="".join(" ".join(map(repr, r)) + "\n" for r in task.rows))
    rows = [[float(word) for word in line.split()] for line in printed.splitlines()]
    return [Answer(row[0], np.array(row[1:]) if row[1:] else None) for row in rows]


def solve_with_trac_ik(task: Task) -> tuple[list[Answer], float]:
    """Also returns a bound on the microseconds that Python adds to a call: the time of a whole call of its FK."""
    # Imported here, as it has wheels for few platforms. This is the bare binding, without its slow Python wrapper.
    import pytracik

    solver = pytracik.TRAC_IK(task.root, task.tip, task.arm.text, TRAC_IK_TIMEOUT, TOLERANCE, pytracik.SolveType.Speed)
    pytracik.set_joint_limits(solver, task.arm.lower, task.arm.upper)  # It misreads some from the URDF.
    answers = []
    for row in task.rows:
        began = time.perf_counter()
        found = pytracik.ik(solver, task.middle, *row)
        seconds = time.perf_counter() - began
        answers.append(Answer(seconds * 1e6, np.array(found[1:]) if found[0] >= 0 else None))
    began = time.perf_counter()
    for _ in task.rows:
        pytracik.fk(solver, task.middle)
    return answers, (time.perf_counter() - began) * 1e6 / len(task.rows)


def ik(session: Session) -> Iterator[str]:
    count = 100 if session.quick else POSES
    rows, call_costs = [], []
    for robot in CHAINS:
        session.note(f"ik: {robot}")
        task = Task(session, robot, count)
        ours, theirs = [], []
        for _ in range(session.repeats):
            ours.append(solve_with_clearway(session, task))
            answers, call_cost = solve_with_trac_ik(task)
            theirs.append(answers)
            call_costs.append(call_cost)
        means = []
        for name, repeats, tolerance in (("clearway", ours, TOLERANCE), ("TRAC-IK", theirs, TOLERANCE * math.sqrt(3))):
            # The middle run as a whole: TRAC-IK is not repeatable, so medians by pose would drop its slow tries.
            answers = sorted(repeats, key=lambda repeat: sum(a.microseconds for a in repeat))[len(repeats) // 2]
            times = [answer.microseconds for answer in answers]
            right, wrong = task.count(answers, tolerance)
            if wrong and repeats is ours:
                session.faults.append(f"{wrong} wrong IK answers for {robot}")
            means.append(mean(times))
            figures = (median(times), means[-1], means[-1] / means[0])
            rows.append((robot, name, percent(right, count, 2), str(wrong), *map(number, figures)))
    yield paragraph(
        f"""{count:,} poses of random configurations, solved from the middle of the limits to {TOLERANCE:g} m and
        {TOLERANCE:g} rad, without regard to collisions. Pinocchio checks each answer's pose and limits. Times are over
        all poses, in the middle run of {session.repeats}. TRAC-IK (`pytracik`) runs on two threads for at most
        {TRAC_IK_TIMEOUT * 1000:g} ms, and is allowed that tolerance on each axis, as it defines it. Its times include
        the call from Python, which takes under {number(max(call_costs))} µs."""
    )
    yield table(
        ("Robot", "Solver", "Solved", "Wrong", "Median, µs", "Mean, µs", "Mean over clearway's"), rows, labels=2
    )
