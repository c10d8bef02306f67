"""Clearance, posture and a goal's bounds, from Python and from a scene."""

import json

import clearway as cw
import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A ball of radius 5 cm on a gantry, which rides on a rail along x."""
    folder = tmp_path_factory.mktemp("gantry")
    chain = [
        ("rail", "base", "carriage", "1 0 0"),
        ("x", "carriage", "bridge", "1 0 0"),
        ("y", "bridge", "tool", "0 1 0"),
    ]
    joints = "".join(
        f'<joint name="{name}" type="prismatic"><parent link="{parent}"/><child link="{child}"/><axis xyz="{axis}"/>'
        '<limit lower="-1" upper="1" velocity="1" effort="10"/></joint>'
        for name, parent, child, axis in chain
    )
    (folder / "gantry.urdf").write_text(f"""<robot name="gantry">
      <link name="base"/><link name="carriage"/><link name="bridge"/>
      <link name="tool"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>{joints}
    </robot>""")
    return folder


def from_python(folder, bounds, **options):
    planner = cw.Planner(cw.JointGroup(cw.load_robot(folder / "gantry.urdf"), acceleration=2, jerk=50))
    world = cw.World([cw.Obstacle("post", cw.Sphere(0.1), cw.make_pose([0.4, 0.151, 0]))])
    result = planner.plan(world, [0, 0, 0], cw.PoseGoal("tool", cw.make_pose([0.8, 0, 0]), bounds=bounds), **options)
    return result.trajectory, planner.check(world, result.trajectory)


def from_a_scene(folder, bounds, **options):
    scene = options | {
        "robot": {"model": "gantry.urdf"},
        "limits": {"acceleration": 2, "jerk": 50},
        "obstacles": [{"name": "post", "sphere": {"radius": 0.1}, "pose": {"xyz": [0.4, 0.151, 0]}}],
        "start": {"rail": 0, "x": 0, "y": 0},
        "goal": {"link": "tool", "pose": {"xyz": [0.8, 0, 0]}, "bounds": bounds},
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    scene, runner = folder / "scene.json", cw.SceneRunner()
    trajectory = runner.plan(scene).trajectory
    return trajectory, runner.check(scene, trajectory)


@pytest.mark.parametrize("plan", [from_python, from_a_scene])
def test_the_clearance_is_kept(folder, plan):
    assert plan(folder, {})[1].obstacle_clearance.distance > 0.01
    assert plan(folder, {}, clearance=0.06)[1].obstacle_clearance.distance > 0.06
    assert plan(folder, {}, clearance=0)[1].obstacle_clearance.distance < 0.002


@pytest.mark.parametrize("plan", [from_python, from_a_scene])
def test_a_spare_joint_ends_at_its_posture_and_within_its_bounds(folder, plan):
    assert plan(folder, {}, posture={"rail": 0.9})[0].positions[-1][0] == pytest.approx(0.9, abs=0.05)
    assert -0.15 <= plan(folder, {"rail": (-0.15, -0.1)})[0].positions[-1][0] <= -0.1
