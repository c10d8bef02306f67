"""Limits, their sources and measured states are the same from Python as from a scene."""

import clearway
import numpy as np
import pytest
from python_support import PATIENCE, wren

HOIST = """<robot name="r"><link name="base"/><link name="cart"/>
<link name="hook"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
<joint name="x" type="prismatic"><parent link="base"/><child link="cart"/>
  <limit lower="-1" upper="1" velocity="2" effort="50"/>
  <safety_controller soft_upper_limit="0.8"/></joint>
<joint name="z" type="prismatic"><parent link="cart"/><child link="hook"/><axis xyz="0 0 1"/>
  <limit lower="0" upper="1" velocity="2" effort="50"/></joint></robot>"""


@pytest.fixture
def hoist(tmp_path):
    (tmp_path / "r.urdf").write_text(HOIST)
    return clearway.load_robot(tmp_path / "r.urdf")


def test_a_limit_has_its_source_and_one_number_only_caps(hoist):
    joint = hoist.joints[0]
    assert (joint.upper, joint.velocity, joint.jerk) == (0.8, 2, None)
    assert joint.limit_sources.upper.origin == "safety_controller"
    assert joint.limit_sources.upper.place.endswith("r.urdf:5")
    assert list(clearway.JointGroup(hoist, velocity=9).limits.velocity) == [2, 2]


def test_a_joint_that_matters_is_given_by_the_start_or_refused(hoist):
    planner = clearway.Planner(clearway.JointGroup(hoist, ["x"]))
    world = clearway.World([clearway.Obstacle("post", clearway.Sphere(0.05), clearway.make_pose([0.5, 0, 0.7]))])
    with pytest.raises(clearway.InputError, match="'z'"):
        planner.plan(world, [0], {"x": 0.5})
    assert planner.plan(world, {"x": 0, "z": 0}, {"x": 0.5}, timeout=PATIENCE)
    assert planner.plan(world, {"x": 0, "z": 0.7}, {"x": 0.5}).status == "goal_in_collision"


@pytest.mark.parametrize(("options", "status"), [({}, "load_too_heavy"), ({"torque": False}, "success")])
def test_a_carried_mass_turns_torque_limits_on(hoist, options, status):
    world = clearway.World()
    world.attach(clearway.AttachedBody("load", clearway.Sphere(0.01), "hook", mass=6))
    planner = clearway.Planner(clearway.JointGroup(hoist, **options))
    assert planner.plan(world, [0, 0], {"z": 0.5}, timeout=PATIENCE).status == status


def test_measured_values_may_name_every_joint():
    arm = wren()
    assert arm.holding({"grip": 0.0201, "elbow": 1}).held == {"grip": 0.0201}
    assert np.array_equal(arm.velocities({"elbow": 0.3, "grip": 0.002}), [0, 0, 0.3, 0, 0, 0])
    with pytest.raises(clearway.InputError, match="'grip'"):
        arm.accelerations({"grip": 3})
