"""Obstacles that move, from Python."""

import clearway as cw
import numpy as np
import pytest
from python_support import wren


def test_a_motion_is_kept_planned_round_and_checked():
    planner = cw.Planner(wren())
    start, goal = [-1.1, 0.5, 1.45, 0, 1.19, 0], cw.JointGoal([0.8, 0.5, 1.45, 0, 1.19, 0])
    motion = [cw.Keyframe(1, cw.make_pose([0.7, 0, 0.5])), cw.Keyframe(3, cw.make_pose([2.3, 0, 0.5]))]
    world = cw.World([cw.Obstacle("door", cw.Box([0.6, 0.02, 2]), motion=motion, growth=0.01)])
    (door,) = world.obstacles
    assert [key.time for key in door.motion] == [1, 3]
    np.testing.assert_array_equal(door.pose, motion[0].pose)

    result = planner.plan(world, start, goal)
    assert result, result.message
    assert planner.check(world, result.trajectory)
    assert [key.time for key in world.after(2).obstacles[0].motion] == [-1, 1]
    np.testing.assert_allclose(world.at(2).obstacles[0].pose, cw.make_pose([1.5, 0, 0.5]))
    assert "door" in planner.check(world, planner.plan(cw.World(), start, goal).trajectory).message
    with pytest.raises(cw.InputError, match="times must rise"):
        cw.World([cw.Obstacle("door", cw.Sphere(1), motion=motion[::-1])])
