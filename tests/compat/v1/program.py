"""A program written for version 1. Every later version must run it unchanged. Its argument is the examples' folder."""

import pickle
import sys
from pathlib import Path

import clearway
import numpy as np

examples = Path(sys.argv[1])
robot = clearway.load_robot(examples / "wren/wren.urdf", srdf=examples / "wren/wren.srdf")
arm = clearway.JointGroup(robot, "arm", acceleration=10, jerk=300)
planner = clearway.Planner(arm)
ready = arm.config("ready")

world = clearway.World()
world.add(clearway.Obstacle("table", clearway.Box([1.4, 1.6, 0.04]), clearway.make_pose([0.4, 0, -0.02])))
world.add(clearway.Obstacle("pillar", clearway.Cylinder(radius=0.05, length=1), clearway.make_pose([0.3, 0.4, 0.5])))
world.margin = 0.005
assert clearway.CollisionChecker(planner.model, world).is_free(ready)

pose = clearway.make_pose([-0.1, 0.55, 0.2], rpy=[0, np.pi, 0])
goal = clearway.PoseGoal("tool", pose)
assert clearway.inverse_kinematics(arm, goal, ready) is not None
assert clearway.link_jacobian(arm, "tool", ready).shape == (6, 6)

result = planner.plan(world, ready, goal, seed=1, timeout=120)
assert result.status == clearway.Status.SUCCESS
trajectory = result.trajectory
assert trajectory is not None
assert np.allclose(clearway.link_pose(arm, "tool", trajectory.positions[-1]), pose, atol=1e-4)
assert planner.check(world, trajectory, ready, goal)
assert pickle.loads(pickle.dumps(result)).trajectory == trajectory
middle = trajectory.sample(trajectory.duration / 2)
assert clearway.Dynamics(arm).inverse(middle.positions, middle.velocities, middle.accelerations).shape == (6,)
assert clearway.export_motion(result, "csv", rate=100).startswith(b"time,shoulder_pan,")

task: list[clearway.TaskStep] = [clearway.MoveStep(goal), clearway.SetStep({"grip": 0.02})]
assert len(planner.plan_task(world, "ready", task, timeout=120).segments) == 2

far = planner.plan(world, ready, clearway.PoseGoal("tool", clearway.make_pose([9, 0, 0])), timeout=120)
assert not far
assert far.status == "goal_unreachable"

document = clearway.plan(examples / "pillar.json").to_dict()
assert (document["version"], document["status"]) == (1, "success")
assert [one.status for one in clearway.plan_many([examples / "pillar.json", {}])] == ["success", "invalid_input"]

try:
    clearway.link_pose(arm, "no such link", ready)
except clearway.InputError:
    print("all is well")
