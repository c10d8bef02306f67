"""Compares poses and collision labels with MuJoCo's, at random states: python mujoco_agreement.py MODEL.xml...

Each model is read from its file, and also taken from a live simulation in which random obstacles surround it.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import clearway as cw
import mujoco
import numpy as np

TIE = 1e-4  # Metres of depth within which either label will do.
JAWS = 1e-3  # By which the fingers of a gripper may overlap.


def with_obstacles(file: Path, random: np.random.Generator) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_file(str(file))
    bare = spec.compile()
    reach = bare.stat.extent
    for i in range(8):
        kind = [mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_CAPSULE][i % 3]
        direction = random.normal(size=3)
        place = direction / np.linalg.norm(direction) * reach * random.uniform(0.45, 0.7)
        spec.worldbody.add_geom(
            type=kind, size=random.uniform(0.03, 0.1, 3) * reach, pos=place, quat=random.normal(size=4)
        )
    return spec.compile()


def are_jaws(model: mujoco.MjModel, robot: cw.Robot, bodies: frozenset[int]) -> bool:
    """Whether the same independent joints carry two bodies, so that only linked joints are between them."""
    above = {joint.child: joint for joint in robot.joints}

    def drivers(link: str) -> set[str]:
        joint = above.get(link)
        if joint is None:
            return set()
        own = joint.mimic.joint if joint.mimic else joint.name
        return drivers(joint.parent) | (set() if joint.type == "fixed" else {own})

    first, second = (drivers(model.body(body).name) for body in bodies)
    return bool(first) and first == second


def is_joined(model: mujoco.MjModel, robot: cw.Robot, bodies: frozenset[int]) -> bool:
    """Whether a warning says that two bodies are drawn to touch. The world goes by the names of its geoms there."""
    names = [f"'{model.body(body).name}'" for body in bodies if body > 0]
    return any("drawn to touch" in one and all(name in one for name in names) for one in robot.warnings)


def compare(
    model: mujoco.MjModel, robot: cw.Robot, world: cw.World, samples: int, random: np.random.Generator
) -> tuple[Counter[str], float]:
    """Counts the labels, and gives the greatest difference in any entry of a body's or a site's pose."""
    data, group = mujoco.MjData(model), cw.JointGroup(robot)
    checker = cw.CollisionChecker(cw.CollisionModel(group), world)
    lower, upper = np.nan_to_num([group.limits.lower, group.limits.upper], neginf=-np.pi, posinf=np.pi)
    ids = {model.joint(j).name or f"joint_{j}": j for j in range(model.njnt)}
    joints = [joint for joint in robot.joints if joint.name in ids and joint.type != "fixed"]
    bodies = {model.body(b).name for b in range(model.nbody)}
    ours: list[set[frozenset[str]]] = []
    theirs: list[dict[frozenset[int], float]] = []
    worst = 0.0
    for _ in range(samples):
        q = random.uniform(lower, upper)
        q[["/" in name and name not in ids for name in group.joint_names]] = 0  # A floating base stays.
        values = dict(zip(group.joint_names, q, strict=True))
        for joint in joints:
            mimic = joint.mimic or cw.Mimic(joint.name, 1, 0)
            data.qpos[model.jnt_qposadr[ids[joint.name]]] = mimic.multiplier * values[mimic.joint] + mimic.offset
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        for name, pose in cw.link_poses(group, q).items():
            if name in bodies or mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, name) >= 0:
                frame = data.body(name) if name in bodies else data.site(name)
                worst = max(
                    worst, np.abs(pose[:3, 3] - frame.xpos).max(), np.abs(pose[:3, :3].ravel() - frame.xmat).max()
                )
        ours.append({frozenset([one.first, one.second]) for one in checker.contacts(q)})
        theirs.append({})
        for one in sorted(data.contact, key=lambda one: -one.dist):
            theirs[-1][frozenset(model.geom_bodyid[one.geom])] = -one.dist
    # A pair that always touches, as at some bases, would hide all others. It is left out if it does so here too, or if
    # a warning says that it is made to.
    our_constant = set.intersection(*ours)
    their_constant = set.intersection(*({pair for pair, depth in one.items() if depth > 0} for one in theirs))
    if not our_constant or not their_constant:
        our_constant, their_constant = set(), {pair for pair in their_constant if is_joined(model, robot, pair)}
    counts: Counter[str] = Counter()
    for pairs, depths in zip(ours, theirs, strict=True):
        overlaps = {pair: depth for pair, depth in depths.items() if pair not in their_constant and depth > 0}
        depth = max(overlaps.values(), default=0)
        if pairs <= our_constant:
            jaws = all(deep < JAWS and are_jaws(model, robot, pair) for pair, deep in overlaps.items())
            counts["free" if depth <= 0 else "tie" if depth < TIE else "jaws" if jaws else "MISSED"] += 1
        else:
            counts["colliding" if depth > 0 else "cautious"] += 1
    return counts, worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--samples", type=int, default=500, help="for the file, and as many for the simulation")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    largest = 0.0
    for file in arguments.models:
        random = np.random.default_rng(0)
        try:
            model = mujoco.MjModel.from_xml_path(str(file))
            counts, error = compare(model, cw.load_robot(file), cw.World(), arguments.samples, random)
            model = with_obstacles(file, random)
            roots = [model.body(b).name or f"body_{b}" for b in range(1, model.nbody) if model.body_parentid[b] == 0]
            sim = cw.MujocoSimulation(model, mujoco.MjData(model), roots)
            live, live_error = compare(model, sim.robot, sim.world, arguments.samples, random)
        except ValueError as fault:
            total["refused"] += 1
            print(f"{file}: refused: {fault}", flush=True)
            continue
        total += counts + live + Counter(models=1)
        largest = max(largest, error, live_error)
        print(f"{file}: poses within {max(error, live_error):.0e}; {dict(counts + live)}", flush=True)
    print(f"All: poses within {largest:.0e}; {dict(total)}")
    sys.exit(1 if total["MISSED"] or largest > 1e-9 else 0)


if __name__ == "__main__":
    main()
