"""Times `clearway.batch` on one thread and on all, and counts the reachable poses that its IK misses.

Give it scenes, as JSON or JSON Lines, each with a pose goal. Of a file of many, every 50th is used.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import clearway
import numpy as np
from clearway import batch

GRASPS = 500
CONFIGURATIONS = 5000


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def measure(scene: dict[str, Any], folder: Path) -> dict[str, float]:
    cell = clearway.SceneRunner(folder=folder).set_up(scene)
    group, goal = cell.planner.group, scene["goal"]
    checker = clearway.CollisionChecker(cell.planner.model, cell.world)
    random = np.random.default_rng(0)
    # Grasps from all round, of a part at the goal: some are free, some collide and some are out of reach.
    part = np.array(goal["pose"]["xyz"])
    grasps = [
        clearway.make_pose(part + random.uniform(-0.05, 0.05, 3), quat_xyzw=random.normal(size=4))
        for _ in range(GRASPS)
    ]
    limits = np.clip([group.limits.lower, group.limits.upper], -np.pi, np.pi)
    q = random.uniform(limits[0], limits[1], (CONFIGURATIONS, len(group.joint_names)))
    free = q[batch.is_free(checker, q)]

    solve = partial(batch.solve_ik, cell.planner, cell.world, cell.start, goal["link"])
    usual, patient = solve(grasps), solve(grasps, rounds=200)
    return {
        **{f"grasps: {status}": count for status, count in Counter(map(str, usual.statuses)).items()},
        "grasps that 200 rounds solve too": int((patient.solved & ~usual.solved).sum()),
        "share of known poses missed": 1 - float(solve(batch.link_pose(group, goal["link"], free)).solved.mean()),
        "500 grasps, ms": 1e3 * least_seconds(lambda: solve(grasps)),
        "500 grasps on one thread, ms": 1e3 * least_seconds(lambda: solve(grasps, threads=1)),
        "link_pose, us": 1e6 * least_seconds(lambda: batch.link_pose(group, goal["link"], q)) / len(q),
        "is_free, us": 1e6 * least_seconds(lambda: batch.is_free(checker, q)) / len(q),
        "clearance and gradient, us": 1e6
        * least_seconds(lambda: batch.clearance(checker, free, gradients=True))
        / len(free),
    }


def main() -> None:
    for file in map(Path, sys.argv[1:]):
        text = file.read_text("utf-8")
        scenes = text.splitlines()[::50] if file.suffix == ".jsonl" else [text]
        rows = [measure(json.loads(scene), file.parent) for scene in scenes]
        print(f"{file.name}: the mean and the greatest of {len(rows)} scenes")
        for key in sorted({key for row in rows for key in row}):
            values = [row.get(key, 0) for row in rows]
            print(f"  {key:36}{np.mean(values):10.4g}{max(values):10.4g}")


if __name__ == "__main__":
    main()
