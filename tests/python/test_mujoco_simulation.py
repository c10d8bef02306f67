"""Refreshing a live simulation, and playing motions in it."""

import re

import clearway as cw
import mujoco
import numpy as np
import pytest
from mujoco_support import BOOM, LIMITS, cell, chain, simulate, swing, touching
from python_support import EXAMPLES, PATIENCE, ROOT, run_python


def cube_pick():
    grasp = cw.make_pose([0, 0, 0.005], rpy=[np.pi, 0, np.pi / 2])
    fingers = ["left_finger", "right_finger"]
    return cw.PickStep("cube", "tool", grasp, touch_links=fingers, open={"grip": 0.04}, close={"grip": 0}, duration=0.3)


def pick_cube(sim):
    planner = cw.Planner(sim.group("tool", **LIMITS))
    return planner, sim.play(planner.plan_task(sim.world, sim.refresh(), [cube_pick()], timeout=PATIENCE))


def test_a_picked_part_stays_attached_until_it_is_let_go():
    sim = cell()
    sim.world.set_margin("cube", "jar", 0.01)
    planner, playback = pick_cube(sim)
    assert 0 < playback.slip < 0.002
    start = sim.refresh()
    (held,) = sim.world.attached
    pose = cw.link_pose(planner.group, "tool", [start[joint] for joint in planner.group.joint_names]) @ held.pose
    np.testing.assert_allclose(pose[:3, 3], sim.data.body("cube").xpos, atol=1e-4)
    place = cw.PlaceStep("cube", cw.make_pose([0.35, -0.3, 0.02]), open={"grip": 0.04}, free_axis=[0, 0, 1])
    sim.play(planner.plan_task(sim.world, start, [place], timeout=PATIENCE))
    sim.refresh()
    assert not sim.world.attached
    np.testing.assert_allclose(sim.data.body("cube").xpos, [0.35, -0.3, 0.02], atol=0.005)
    assert sim.world.margins == (cw.Margin("cube", "jar", 0.01),)


def test_a_part_is_an_obstacle_again_after_a_reset_and_a_failed_grasp_shows():
    sim = cell()
    pick_cube(sim)
    sim.refresh()
    mujoco.mj_resetDataKeyframe(sim.model, sim.data, 0)
    sim.refresh()
    (cube,) = [one for one in sim.world.obstacles if one.name == "cube"]
    np.testing.assert_allclose(cube.pose, cw.make_pose([0.45, -0.25, 0.02]), atol=1e-9)
    sim.model.geom_friction[:, 0] = 1e-4
    assert pick_cube(sim)[1].slip > 0.03
    sim.refresh()
    assert not sim.world.attached


def test_play_steadies_a_servo_that_eulers_steps_make_chatter():
    sim = simulate("""<worldbody><body><joint name="a" armature=".2" actuatorfrcrange="-87 87"/>
        <geom size=".01"/></body></worldbody><actuator><position joint="a" kp="4500" kv="450"/></actuator>""")
    forces = []
    motion = cw.Trajectory(["a"], [0, 1], [[0], [0.5]], [[0], [0]], [[0], [0]])
    sim.play(motion, on_step=lambda: forces.append(sim.data.qfrc_actuator[0]))
    assert np.abs(forces).max() == pytest.approx(0.2 * 0.5 * 10 / np.sqrt(3), rel=0.05)  # A quintic's peak.


def test_play_holds_an_idle_servo_whose_control_is_elsewhere():
    sim = simulate(
        chain("<actuator>" + "".join(f'<position joint="{j}" kp="5" kv="1"/>' for j in "abc") + "</actuator>")
    )
    sim.data.qpos[1] = 0.7
    sim.play(cw.Trajectory(["a"], [0, 1], [[0], [0.5]], [[0], [0]], [[0], [0]]))
    np.testing.assert_allclose(sim.data.qpos, [0.5, 0.7, 0], atol=1e-3)


def test_refresh_follows_objects_and_notices_a_robot_that_has_moved():
    sim = cell()
    sim.data.qpos[0] = 0.3
    sim.data.joint(sim.model.body("cube").jntadr[0]).qpos = [0.1, 0.2, 0.3, 0, 0, 0, 1]
    sim.world.remove("jar")
    assert sim.refresh()["pan"] == 0.3
    (cube,) = [one for one in sim.world.obstacles if one.name == "cube"]
    np.testing.assert_allclose(cube.pose, cw.make_pose([0.1, 0.2, 0.3], rpy=[0, 0, np.pi]), atol=1e-12)
    assert cube.mass == pytest.approx(0.064)
    sim.model.body("base").pos = [0.1, 0, 0]
    with pytest.raises(cw.InputError, match="edited"):
        sim.refresh()

    sim = simulate(
        '<worldbody><body><freejoint name="base"/><geom size=".1"/><body name="arm"><joint name="j"/><geom size=".1"/>'
        '</body></body></worldbody><actuator><motor joint="j"/></actuator>'
    )
    assert sim.group("arm").joint_names == ["j"]
    sim.data.qpos[0] = 0.1
    with pytest.raises(cw.InputError, match="base has moved"):
        sim.refresh()


@pytest.mark.parametrize("integrator", ["Euler", "implicitfast", "RK4"])
@pytest.mark.parametrize(
    "actuator",
    [
        'motor gear="3"',
        'position kp="300" kv="20"',
        'position kp="300" kv="20" timeconst=".02"',
        'velocity kv="20"',
        'intvelocity kp="300" actrange="-9 9"',
    ],
)
def test_play_tracks_on_each_kind_of_actuator(actuator, integrator):
    sim = simulate(f"""<option integrator="{integrator}"/>
        <default><joint axis="0 1 0" damping="2" armature=".1" frictionloss=".3"/>
          <geom type="capsule" size=".03"/></default>
        <worldbody><body><joint name="a"/><geom fromto="0 0 0 .5 0 0"/>
          <body name="hand" pos=".5 0 0"><joint name="b"/><geom fromto="0 0 0 .5 0 0"/></body></body></worldbody>
        <actuator><{actuator} joint="a"/><{actuator} joint="b"/></actuator>""")
    result = cw.Planner(sim.group("hand", **LIMITS)).plan(sim.world, sim.state, {"a": -1, "b": 0.7}, timeout=PATIENCE)
    errors = []
    playback = sim.play(
        result, on_step=lambda: errors.append(sim.data.qpos - result.trajectory.sample(sim.data.time).positions)
    )
    assert 0 < np.abs(errors).max() < 0.002
    assert 0 < playback.error < 0.002
    assert playback.duration == pytest.approx(result.trajectory.duration, abs=0.004)


def test_play_refuses_what_the_actuators_cannot_do():
    sim = simulate(
        chain('<actuator><motor joint="a"/><damper name="brake" joint="b" kv="1" ctrlrange="0 1"/></actuator>')
    )

    def move(joint, start=0):
        return cw.Trajectory([joint], [0, 1], [[start], [0.5]], [[0], [0]], [[0], [0]])

    for motion, words in [(move("a", 0.3), "from where the motion begins"), (move("b"), "'brake'"), (move("c"), "'c'")]:
        with pytest.raises(cw.InputError, match=words):
            sim.play(motion)
    assert sim.data.time == 0
    with pytest.raises(cw.InputError, match="did you mean 'body_1'"):
        cw.MujocoSimulation(sim.model, sim.data, "body1")


def test_the_demonstrations_place_the_cube_and_touch_no_clutter(tmp_path):
    output = run_python(ROOT / "python/examples/mujoco_demonstrations.py", 2, "--output", tmp_path).stdout
    assert "Placed within 5 mm: 2\nTouched the clutter: 0\n" in output
    # The stored controls alone repeat an episode.
    episode, sim = np.load(tmp_path / "0001.npz"), cell()
    sim.data.qpos = episode["qpos"][0]
    for control in episode["ctrl"]:
        sim.data.ctrl = control
        mujoco.mj_step(sim.model, sim.data)
    np.testing.assert_allclose(sim.data.body("cube").xpos, episode["goal"][:3, 3], atol=0.005)


def test_the_servo_keeps_a_random_policy_from_every_contact():
    output = run_python(ROOT / "python/examples/mujoco_guarded_policy.py", 4).stdout
    (bare, _), (guarded, travel) = re.findall(r"(\d+) ticks .* travelled ([\d.]+) m", output)
    assert int(bare) > int(guarded) == 0
    assert float(travel) > 0.3


def test_the_guide_runs():
    snippets = re.findall(
        r"^```python\n(.*?)^```$", (ROOT / "docs/mujoco.md").read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert snippets
    run_python("-c", "\n".join(snippets), cwd=EXAMPLES)


@pytest.mark.parametrize(
    "array", ["mocap_pos", "body_pos", "jnt_range", "geom_size", "body_inertia", "actuator_forcerange", "site_pos"]
)
def test_a_refresh_notices_what_it_cannot_follow(tmp_path, array):
    model = mujoco.MjModel.from_xml_path(str(swing(tmp_path)))
    data = mujoco.MjData(model)
    sim = cw.MujocoSimulation(model, data)
    model.geom_rgba[0, 0] = model.geom_friction[0, 0] = 0.1
    sim.refresh()
    getattr(data if array == "mocap_pos" else model, array)[0 if array == "jnt_range" else -1, 0] += 0.001
    with pytest.raises(cw.InputError, match="make a new MujocoSimulation"):
        sim.refresh()


@pytest.mark.parametrize(("height", "passes"), [(0.0871, True), (0.0869, False)])
def test_a_simulation_keeps_the_distance_from_which_mujoco_pushes(height, passes):
    sim = simulate(
        BOOM.format(scenery=f'<geom name="beam" size=".05" pos=".3 0 {height}" margin=".004"/>', geom='margin=".003"')
    )
    mujoco.mj_forward(sim.model, sim.data)
    assert (sim.data.nefc == 0) == passes
    assert cw.CollisionChecker(cw.CollisionModel(sim.group("boom")), sim.world).is_free([0]) == passes
    still = cw.Trajectory(["turn"], [0, 0.01], [[0], [0]], [[0], [0]], [[0], [0]])
    assert sim.play(still).contacts == (set() if passes else {("boom", "beam")})


def test_a_pick_that_is_played_twice_does_not_leave_its_part_attached():
    sim = cell()
    planner = cw.Planner(sim.group("tool", **LIMITS))
    result = planner.plan_task(sim.world, sim.refresh(), [cube_pick()], timeout=PATIENCE)
    for _ in range(2):
        sim.play(result)
        sim.refresh()
        assert [body.name for body in sim.world.attached] == ["cube"]
        mujoco.mj_resetDataKeyframe(sim.model, sim.data, 0)
    sim.refresh()
    assert not sim.world.attached


def test_what_a_link_is_sunk_into_may_not_move():
    sim = simulate("""<worldbody><body name="table"><geom type="box" size="1 1 .1"/></body>
        <body name="turret" pos="0 0 .148"><joint name="turn"/><geom size=".05"/></body>
        </worldbody><actuator><motor joint="turn"/></actuator>""")
    assert touching(sim.robot, sim.world, [0]) == []
    sim.model.body("table").pos[2] += 0.2
    with pytest.raises(cw.InputError, match="mount has been edited"):
        sim.refresh()
