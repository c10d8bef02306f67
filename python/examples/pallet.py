"""Stacks cartons flush on a pallet with a suction cup, as they arrive at an infeed: python pallet.py [CARTONS]"""

import argparse
import sys
from pathlib import Path

import clearway as cw
import numpy as np

HERE = Path(__file__).resolve().parent  # Once installed, the arm is beside this file.
WREN = HERE / "wren" if (HERE / "wren").is_dir() else HERE.parents[1] / "scenes/examples/wren"
CARTON = np.array([0.08, 0.1, 0.05])
CUP = 0.06  # Its length from the link "tool".


def make_cell() -> tuple[cw.Planner, cw.World]:
    robot = cw.load_robot(WREN / "wren.urdf", srdf=WREN / "wren.srdf")
    world = cw.World()
    world.add(cw.Obstacle("infeed", cw.Box([0.2, 0.5, 0.2]), cw.make_pose([0.35, -0.55, -0.1])))
    world.add(cw.Obstacle("pallet", cw.Box([0.36, 0.34, 0.05]), cw.make_pose([0.42, 0.25, -0.175])))
    world.attach(cw.AttachedBody("cup", cw.Cylinder(0.02, CUP), "tool", cw.make_pose([0, 0, CUP / 2])))
    world.zone = cw.Zone(cw.Box([1.2, 1.4, 1.2]), cw.make_pose([0.25, 0, 0.4]))
    return cw.Planner(cw.JointGroup(robot, "arm", acceleration=10, jerk=300)), world


def make_task(cartons: int) -> list[cw.TaskStep]:
    grasp = cw.make_pose([0, 0, CARTON[2] / 2 + CUP], rpy=[0, np.pi, 0])
    task: list[cw.TaskStep] = []
    for i in range(cartons):
        name = f"carton_{i}"
        slot = [0.3, 0.15, -0.125] + CARTON * [i % 4, i // 4 % 3, i // 12]  # Layers of 4 by 3.
        task += [
            cw.AddStep(cw.Obstacle(name, cw.Box(CARTON), cw.make_pose([0.35, -0.4, CARTON[2] / 2]))),
            cw.PickStep(name, "tool", grasp, touch_links=["cup"], duration=0.1),
            cw.PlaceStep(name, cw.make_pose(slot), duration=0.1),
        ]
    return task


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cartons", type=int, nargs="?", default=24, help="how many, from 1 to 96 (default: 24)")
    cartons = parser.parse_args().cartons
    if not 1 <= cartons <= 96:
        parser.error("the pallet takes from 1 to 96 cartons")
    planner, world = make_cell()
    result = planner.plan_task(world, "ready", make_task(cartons), timeout=60)
    if not result:
        sys.exit(result.message)
    print(f"Planned {cartons} cartons in {result.stats.total_us / 1e6:.2f} s")
    print(f"Cycle time: {result.stats.duration:.1f} s, or {result.stats.duration / cartons:.2f} s a carton")
