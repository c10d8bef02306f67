"""Makes pick-and-place demonstrations among clutter in MuJoCo: python mujoco_demonstrations.py [EPISODES]"""

import argparse
import sys
import time
from pathlib import Path

import clearway as cw
import mujoco
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent  # Once installed, the models are beside this file.
MODELS = HERE / "mjcf" if (HERE / "mjcf").is_dir() else HERE.parents[1] / "scenes/examples/mjcf"
CLUTTER = ["carton", "crate", "book", "bottle", "can", "jar"]
FINGERS = ["left_finger", "right_finger"]
ROOM = 0.065  # The radius that the open gripper needs around the cube and around its goal.
GRASPS = [cw.make_pose([0, 0, 0.005], rpy=[np.pi, 0, quarter * np.pi / 2]) for quarter in range(4)]


def scatter(sim: cw.MujocoSimulation, random: np.random.Generator) -> NDArray[np.float64]:
    """Resets the simulation with everything at random places on the table, and returns a pose for the cube to go to."""
    model, data = sim.model, sim.data
    mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
    taken: list[tuple[NDArray[np.float64], float]] = []

    def free_place(radius: float) -> NDArray[np.float64]:
        while True:
            place = random.uniform([0.27, -0.35], [0.62, 0.35])
            if all(np.linalg.norm(place - other) > radius + room for other, room in taken):
                taken.append((place, radius))
                return place

    goal = free_place(ROOM)
    for name in ["cube", *CLUTTER]:
        body = model.body(name)
        size = model.geom_size[body.geomadr[0]]
        is_box = model.geom_type[body.geomadr[0]] == mujoco.mjtGeom.mjGEOM_BOX
        place = free_place(ROOM if name == "cube" else np.hypot(*size[:2]) if is_box else size[0])
        half_turn = random.uniform(0, np.pi)
        data.joint(body.jntadr[0]).qpos = [*place, body.pos[2], np.cos(half_turn), 0, 0, np.sin(half_turn)]
    return cw.make_pose([*goal, model.body("cube").pos[2]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", type=int, nargs="?", default=200, help="how many (default: 200)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, help="a folder for each good episode's qpos and ctrl, as .npz")
    arguments = parser.parse_args()
    if arguments.episodes < 1:
        parser.error("there must be at least one episode")

    model = mujoco.MjModel.from_xml_path(str(MODELS / "cell.xml"))
    data = mujoco.MjData(model)
    sim = cw.MujocoSimulation(model, data)
    planner = cw.Planner(sim.group("tool", velocity=2, acceleration=8, jerk=200))
    random = np.random.default_rng(arguments.seed)
    steps: list[tuple[NDArray[np.float64], NDArray[np.float64]]] = []
    planning: list[float] = []
    errors: list[float] = []
    placed, touched = 0, 0
    began = time.perf_counter()
    while (episode := len(errors)) < arguments.episodes:
        goal = scatter(sim, random)
        start = sim.refresh()
        task: list[cw.TaskStep] = [
            cw.PickStep(
                "cube", "tool", GRASPS, touch_links=FINGERS, open={"grip": 0.04}, close={"grip": 0}, duration=0.3
            ),
            cw.PlaceStep("cube", goal, open={"grip": 0.04}, duration=0.3, free_axis=[0, 0, 1]),
        ]
        result = planner.plan_task(sim.world, start, task, seed=episode)
        planning.append(result.stats.total_us / 1000)
        if not result:  # Clutter may leave the arm no way to the cube or to its goal.
            print(f"Scattering again: {result.message}", file=sys.stderr)
            continue
        # Each control is stored with the positions from which it was applied.
        steps.clear()
        first = data.qpos.copy()
        playback = sim.play(result, on_step=lambda: steps.append((data.qpos.copy(), data.ctrl.copy())))
        errors.append(playback.error)
        hits = sorted(pair for pair in playback.contacts if pair[1] in CLUTTER)
        miss = np.linalg.norm(data.body("cube").xpos - goal[:3, 3])
        touched += bool(hits)
        placed += bool(miss < 0.005)
        if hits or miss >= 0.005:
            print(f"Episode {episode} left the cube {miss * 1000:.1f} mm off, and touched {hits}", file=sys.stderr)
        elif arguments.output:
            qpos, ctrl = zip(*steps, strict=True)
            arguments.output.mkdir(parents=True, exist_ok=True)
            np.savez(arguments.output / f"{episode:04}.npz", qpos=[first, *qpos], ctrl=ctrl, goal=goal)

    print(f"{arguments.episodes} episodes in {time.perf_counter() - began:.1f} s")
    print(f"Layouts tried: {len(planning)}, each planned in a median of {np.median(planning):.0f} ms")
    print(f"Placed within 5 mm: {placed}")
    print(f"Touched the clutter: {touched}")
    print(f"Largest tracking error: {max(errors) * 1000:.2f} mm")
    sys.exit(1 if touched else 0)


if __name__ == "__main__":
    main()
