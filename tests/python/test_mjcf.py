"""MJCF files and live models, against MuJoCo's own poses, contacts and dynamics."""

import json
import re

import clearway as cw
import mujoco
import numpy as np
import pytest
from python_support import EXAMPLES, PATIENCE, PROGRAM, ROOT, run, run_python

CELL = EXAMPLES / "mjcf/cell.xml"
LIMITS = {"velocity": 2, "acceleration": 8, "jerk": 200}

# A notched block, so that its hull is not the mesh.
NOTCHED = """<mesh name="notched" vertex="0 0 0  .2 0 0  0 .2 0  0 0 .2  .03 .03 .03"
    face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>"""
AWKWARD = f"""
<asset>{NOTCHED}<hfield name="hill" nrow="3" ncol="3" size=".3 .3 .2 .1" elevation="0 0 0 .5 .5 .5 1 1 1"/></asset>
<worldbody>
  <geom name="floor" type="plane" size="0 0 1" pos="0 0 -.25" euler=".1 0 0"/>
  <geom name="hill" type="hfield" hfield="hill" pos=".4 0 -.2"/>
  <geom name="ghost" size=".15" pos="0 .3 .2" contype="2" conaffinity="2"/>
  <geom name="paired" size=".1" pos="0 -.3 .2" contype="0" conaffinity="0"/>
  <body name="marker" mocap="true" pos="-.3 0 .3"><geom type="cylinder" size=".08 .1"/></body>
  <body name="ball" pos="-.3 -.3 0"><freejoint/><geom size=".1"/></body>
  <body name="a" pos="0 0 .1" euler=".2 .3 .1">
    <joint name="turn" axis="0 0 1" pos=".05 0 0" ref=".4"/>
    <joint name="lift" type="slide" axis="0 1 1" range="-.1 .2" ref=".05"/>
    <geom type="capsule" size=".04" fromto="0 0 0 .2 0 0"/>
    <body name="b" pos=".2 0 0">
      <joint axis="0 1 0" pos="0 0 .02" range="-3 3"/>
      <geom type="mesh" mesh="notched"/><geom name="bump" size=".05" pos=".2 0 0" contype="2" conaffinity="0"/>
      <body name="c" pos=".2 0 0">
        <joint name="wrist" axis="1 1 0" range="-3 3" ref="-.3"/>
        <geom name="tip" type="box" size=".12 .03 .03" pos=".1 0 0"/><site name="tool" pos=".2 0 0" euler="0 1 0"/>
        <geom size=".5" contype="0" conaffinity="0"/>
      </body>
    </body>
  </body>
</worldbody>
<contact><pair geom1="tip" geom2="paired"/><exclude body1="b" body2="marker"/></contact>
<actuator><motor joint="turn"/></actuator>"""

# An adaptive finger: two joints are free, and a spring holds one of them against its stop.
FINGER = f"""
<option integrator="implicitfast"/><asset>{NOTCHED.replace("<mesh", '<mesh scale=".1 .1 .1"')}</asset>
<default><joint axis="0 1 0" armature=".001" damping=".01" solreflimit=".005 1"/>
  <geom type="capsule" size=".004"/></default>
<worldbody>
  <body name="crank" pos=".03 0 0"><joint name="drive" range="0 .8"/><geom fromto="0 0 0 -.01 0 .02"/>
    <body name="coupler" pos="-.01 0 .02"><joint name="coupler" range="0 1"/><geom fromto="0 0 0 .01 0 .04"/></body>
  </body>
  <body name="rocker"><joint name="rocker" range="-.5 1.2" stiffness=".05" springref="{{rest}}"/>
    <geom fromto="0 0 0 0 0 .057"/>
    <body name="tip" pos="0 0 .057"><joint name="tip" range="-1.5 1.5"/>
      <geom type="mesh" mesh="notched" pos="0 0 .02"/><geom type="box" size=".01 .004 .004" pos=".01 0 0"/></body>
  </body>
</worldbody>
<contact><exclude body1="tip" body2="coupler"/></contact>
<equality><connect body1="coupler" body2="tip" anchor=".01 0 .04" solref=".005 1" solimp=".95 .99 .001"/></equality>
<actuator><position joint="drive" kp="20" kv=".2"/></actuator>"""


def mjcf(body):
    return f'<mujoco><compiler angle="radian" autolimits="true"/>{body}</mujoco>'


def write(folder, body):
    (folder / "model.xml").write_text(mjcf(body))
    return folder / "model.xml"


def simulate(body, **options):
    model = mujoco.MjModel.from_xml_string(mjcf(body))
    return cw.MujocoSimulation(model, mujoco.MjData(model), **options)


def chain(rest, *joints):
    """A body on each joint, side by side."""
    bodies = "".join(
        f'<body pos="{i} 0 0"><joint name="{name}" range="-1 1" {more}/><geom size=".1"/></body>'
        for i, (name, more) in enumerate(joints or [("a", ""), ("b", 'ref=".2"'), ("c", "")])
    )
    return f"<worldbody>{bodies}</worldbody>{rest}"


def touching(robot, world, q):
    checker = cw.CollisionChecker(cw.CollisionModel(cw.JointGroup(robot)), world)
    return [" ".join(sorted([one.first, one.second])) for one in checker.contacts(q)]


def cell():
    model = mujoco.MjModel.from_xml_path(str(CELL))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    return cw.MujocoSimulation(model, data)


@pytest.mark.parametrize("source", ["file", "live"])
@pytest.mark.parametrize("option", ["", '<option><flag filterparent="disable"/></option>'])
def test_poses_and_contacts_are_mujocos(source, option, tmp_path):
    sim = simulate(option + AWKWARD)
    model, data = sim.model, sim.data
    robot, world = sim.robot, sim.world
    if source == "file":
        robot, world = cw.load_robot(write(tmp_path, option + AWKWARD)), cw.World()
    group = cw.JointGroup(robot)
    assert group.joint_names == ["turn", "lift", "joint_3", "wrist"]
    checker = cw.CollisionChecker(cw.CollisionModel(group), world)
    own = {"floor", "hill", "ghost", "paired", "bump"}
    names = [
        model.geom(g).name if model.geom(g).name in own else model.body(b).name for g, b in enumerate(model.geom_bodyid)
    ]
    random, seen = np.random.default_rng(1), set()
    for _ in range(400):
        data.qpos[7:] = q = random.uniform([-4, -0.1, -3, -3], [4, 0.2, 3, 3])
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        poses = cw.link_poses(group, q)
        for frame in [data.body("a"), data.body("b"), data.body("c"), data.site("tool")]:
            np.testing.assert_allclose(poses[frame.name][:3], np.c_[frame.xmat.reshape(3, 3), frame.xpos], atol=1e-12)
        expected = {frozenset(names[g] for g in one.geom) for one in data.contact}
        assert {frozenset([one.first, one.second]) for one in checker.contacts(q)} == expected, q
        seen |= expected
    wanted = ["c floor", "c hill", "bump ghost", "c paired", "c marker", "c ball", "a c"] + ["a b"] * bool(option)
    assert {frozenset(pair.split()) for pair in wanted} <= seen


@pytest.mark.parametrize(
    ("sunk", "shut", "more", "pairs"),
    [
        (0, 0, "", []),
        (0.002, 0, "", []),
        (0.002, 0, '<geom pos=".012 .012 0" size=".004 .004 .01"/>', ["base palm"]),  # It is met at some angles.
        (0.035, 0, "", ["base palm"]),
        (0, -0.001, "", ["left right"]),
    ],
)
def test_a_bearing_and_shut_jaws_are_free_unless_more_than_that_overlaps(sunk, shut, more, pairs):
    sim = simulate(f"""<default><geom type="box" size=".01 .01 .01"/></default>
        <worldbody><body name="base"><geom size=".01 .01 .03" pos="0 0 -.02"/>{more}
          <body name="palm" pos="0 0 {0.04 - sunk}"><joint name="turn"/><geom size=".01 .01 .03"/>
            <body name="left" pos=".01 0 .05"><joint name="l" type="slide" axis="1 0 0" range="{shut} .04"/>
              <geom/></body>
            <body name="right" pos="-.01 0 .05">
              <joint name="r" type="slide" axis="-1 0 0" range="{shut} .04"/><geom/></body>
        </body></body></worldbody>
        <equality><joint joint1="r" joint2="l"/></equality><actuator><motor joint="l"/></actuator>""")
    assert touching(sim.robot, sim.world, [0.3, shut]) == pairs


@pytest.mark.parametrize("source", ["file", "live"])
@pytest.mark.parametrize("kind", ['type="capsule" size=".05 .05"', 'type="mesh" mesh="spike"'])
@pytest.mark.parametrize(
    ("axis", "place", "pairs"), [("0 0 1", 0, []), ("0 0 1", 0.2, ["floor turret"]), ("0 1 0", 0, ["floor turret"])]
)
def test_a_link_may_be_sunk_into_the_floor_only_where_it_turns_on_the_spot(source, kind, axis, place, pairs, tmp_path):
    body = f"""<asset><mesh name="spike" vertex="0 0 -.1  .1 0 0  -.1 .1 0  -.1 -.1 0"/></asset>
        <worldbody><geom name="floor" type="plane" size="0 0 1"/><body name="turret" pos="0 0 .08">
          <joint name="turn" axis="{axis}"/><geom {kind} pos="{place} 0 0"/></body></worldbody>
        <actuator><motor joint="turn"/></actuator>"""
    sim = simulate(body)
    robot, world = (sim.robot, sim.world) if source == "live" else (cw.load_robot(write(tmp_path, body)), cw.World())
    assert touching(robot, world, [0.1]) == pairs
    assert any("drawn to touch" in warning for warning in robot.warnings) == (not pairs)


@pytest.mark.parametrize("source", ["file", "live"])
@pytest.mark.parametrize(
    ("reach", "motor", "pairs"), [(0.05, "", []), (0.05, '<motor joint="b"/>', ["a b"]), (0.03, "", ["a b"])]
)
def test_the_bars_of_an_open_linkage_may_overlap_only_if_they_are_drawn_so(source, reach, motor, pairs, tmp_path):
    body = f"""<default><joint axis="0 1 0"/><geom type="capsule" size=".005"/></default>
        <worldbody><body name="palm">
          <body name="a"><joint name="a"/><geom fromto="0 0 0 {reach} 0 .05"/></body>
          <body name="b" pos=".05 0 0"><joint name="b"/><geom fromto="0 0 0 0 0 .05"/></body>
        </body></worldbody><actuator><motor joint="a"/>{motor}</actuator>"""
    robot = simulate(body).robot if source == "live" else cw.load_robot(write(tmp_path, body))
    assert touching(robot, cw.World(), [0.2, -0.4]) == pairs


def test_all_bars_of_an_open_linkage_may_overlap_if_two_are_drawn_so():
    sim = simulate("""<default><joint axis="0 1 0"/><geom type="capsule" size=".005"/></default>
        <worldbody><body name="palm">
          <body name="a"><joint name="a"/><geom fromto="0 0 0 0 0 .05"/>
            <body name="tip" pos="0 0 .05"><joint name="tip"/><geom fromto="0 0 0 .03 0 0"/></body></body>
          <body name="b" pos=".03 0 0"><joint name="b"/><geom fromto="0 0 0 0 0 .05"/></body>
        </body></worldbody><actuator><motor joint="a"/></actuator>""")
    assert touching(sim.robot, sim.world, [0, 0, -0.8]) == []


def test_an_srdf_adds_to_the_pairs_that_mujoco_filters(tmp_path):
    (tmp_path / "arm.srdf").write_text('<robot name="arm"><disable_collisions link1="base" link2="palm"/></robot>')
    robot = cw.load_robot(EXAMPLES / "mjcf/arm.xml", srdf=tmp_path / "arm.srdf")
    assert {("base", "palm"), ("turret", "upper_arm")} <= set(cw.CollisionModel(cw.JointGroup(robot)).disabled_pairs)
    assert robot.state_names == ["home"]


def test_an_ellipsoid_is_covered_closely(tmp_path):
    (egg,) = cw.load_world(
        write(tmp_path, '<worldbody><geom type="ellipsoid" size=".1 .2 .3" pos="1 0 0"/></worldbody>')
    )
    corners = ((egg.shape.vertices - [1, 0, 0]) / [0.1, 0.2, 0.3])[egg.shape.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert (np.abs((normals * corners[:, 0]).sum(axis=1)) / np.linalg.norm(normals, axis=1)).min() > 1 - 1e-9
    assert np.linalg.norm(corners, axis=2).max() < 1.01


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('<equality><joint joint1="b" joint2="a" polycoef=".1 -.5 0 0 0"/></equality>', {"b": ("a", -0.5, 0.3)}),
        (
            '<equality><joint joint1="b" joint2="a" polycoef="0 2 0 0 0"/></equality><actuator>'
            '<motor joint="b"/></actuator>',
            {"a": ("b", 0.5, -0.1)},
        ),
        (
            '<tendon><fixed name="t"><joint joint="a" coef="1"/><joint joint="c" coef="2"/></fixed></tendon>'
            '<equality><tendon tendon1="t"/><joint joint1="b" joint2="c"/></equality>',
            {"b": ("a", -0.5, 0.2), "c": ("a", -0.5, 0)},
        ),
        ('<equality><joint joint1="b" joint2="a" active="false"/></equality>', {}),
        ('<equality><joint joint1="b" joint2="a" polycoef="3 1 0 0 0"/></equality>', {}),  # Out of b's range.
    ],
)
def test_linear_couplings_are_mimics(rest, expected, tmp_path):
    mimics = {joint.name: joint.mimic for joint in cw.load_robot(write(tmp_path, chain(rest))).joints if joint.mimic}
    assert mimics.keys() == expected.keys()
    for name, (driver, *line) in expected.items():
        assert mimics[name].joint == driver
        assert [mimics[name].multiplier, mimics[name].offset] == pytest.approx(line)


def test_a_closed_loop_is_covered_wherever_mujoco_moves_it():
    probe = (
        '<worldbody><body name="probe" mocap="true" pos="1 0 0">'
        '<geom type="sphere" size=".001" contype="2"/></body></worldbody>'
    )
    sim = simulate(FINGER.format(rest=-2.5) + probe)
    model, data = sim.model, sim.data
    group = cw.JointGroup(sim.robot)
    assert group.joint_names == ["drive"]
    assert any("grown by" in warning for warning in sim.robot.warnings)
    collision = cw.CollisionModel(group)
    random, touched, clear = np.random.default_rng(2), 0, 0
    for command in np.linspace(0, 0.8, 5):
        data.ctrl, data.mocap_pos = command, [1, 0, 0]
        mujoco.mj_step(model, data, 400)
        mujoco.mj_kinematics(model, data)
        for geom in np.repeat(np.arange(model.ngeom - 1), 20):
            data.mocap_pos = data.geom_xpos[geom] + random.normal(0, 0.006, 3)
            q = [sim.refresh()["drive"]]
            mujoco.mj_kinematics(model, data)
            gap = min(mujoco.mj_geomDistance(model, data, g, model.ngeom - 1, 1, None) for g in range(model.ngeom - 1))
            free = cw.CollisionChecker(collision, sim.world).obstacle_clearance(q).distance > 0
            assert not free if gap <= 0 else free or gap < 0.008
            touched, clear = touched + (gap <= 0), clear + free
    assert touched > 50 < clear

    data.joint("coupler").qpos = 0.5  # As when it wraps around a part.
    with pytest.raises(cw.InputError, match=r"'coupler' is .* mm from where"):
        sim.refresh()
    assert cw.MujocoSimulation(model, data, ["crank", "rocker"], couplings=False).state["coupler"] == 0.5


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (FINGER.format(rest=0).replace('stiffness=".05"', ""), "no spring holds it"),
        (chain('<equality><joint joint1="b" joint2="a" polycoef="0 0 .7 0 0"/></equality>'), "far from moving in"),
        (
            chain(
                '<tendon><fixed name="t"><joint joint="a" coef="1"/><joint joint="b" coef="1"/>'
                '<joint joint="c" coef="1"/></fixed></tendon><equality><tendon tendon1="t"/></equality>'
            ),
            "can follow only one",
        ),
        (
            chain(
                '<tendon><fixed range="-1 1"><joint joint="a" coef="1"/><joint joint="b" coef="1"/></fixed></tendon>'
                '<actuator><motor joint="a"/><motor joint="b"/></actuator>'
            ),
            "no plan would keep",
        ),
        (
            '<worldbody><body><joint/><geom size="1"/><body><joint type="ball"/><geom size="1"/></body>'
            "</body></worldbody>",
            "ball joint",
        ),
        ('<worldbody><flexcomp name="f" type="grid" count="2 2 1" spacing="1 1 1" dim="2"/></worldbody>', "flex 'f'"),
        ('<worldbody><geom sise="1"/></worldbody>', "sise"),
        ('<asset><mesh file="gone.stl"/></asset>', "gone.stl"),
        (
            '<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0 1 1 0"/></asset><worldbody>'
            '<geom type="mesh" mesh="m"/></worldbody>',
            "cannot compile",
        ),
        ('<extension><plugin plugin="mujoco.pid"/></extension>', "No plugin is loaded"),
    ],
)
def test_what_cannot_be_covered_is_refused_in_silence(body, words, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(cw.InputError, match=words):
        cw.load_robot(write(tmp_path, body))
    assert capfd.readouterr() == ("", "")
    assert [file.name for file in tmp_path.iterdir()] == ["model.xml"]


@pytest.mark.parametrize("first", ["cw.load_robot(file)", "import mujoco"])
def test_the_users_mujoco_keeps_its_own_callbacks_and_plugins(first, tmp_path):
    program = f"""
import clearway as cw
file = {str(CELL)!r}
{first}
import mujoco
calls = []
mujoco.set_mjcb_control(lambda model, data: calls.append("control"))
mujoco.set_mju_user_warning(calls.append)
cw.load_robot(file)
assert calls == []
mujoco.set_mjcb_control(None)
model = mujoco.MjModel.from_xml_string({mjcf(chain('<extension><plugin plugin="mujoco.pid"/></extension>'))!r})
data = mujoco.MjData(model)
data.qpos[0] = float("nan")
mujoco.mj_step(model, data)
assert "QPOS" in calls[0]
"""
    run_python("-c", program, cwd=tmp_path)


def test_the_command_plans_with_an_mjcf_robot_and_world(tmp_path):
    scene = {
        "robot": {"model": str(EXAMPLES / "mjcf/arm.xml")},
        "group": ["pan", "shoulder", "elbow", "roll", "pitch", "twist"],
        "limits": LIMITS,
        "obstacles": [{"name": "room", "world": {"file": str(EXAMPLES / "mjcf/table.xml")}}],
        "start": "home",
        "goal": {"link": "tool", "pose": {"xyz": [0.45, -0.25, 0.1], "rpy": [0, 3.1416, 0]}},
    }
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    run(PROGRAM, "plan", "scene.json", "--timeout", PATIENCE, "-o", "move.json", cwd=tmp_path)
    run(PROGRAM, "view", "scene.json", "move.json", "-o", "move.html", cwd=tmp_path)
    sim = cell()
    playback = sim.play(cw.read_trajectory(tmp_path / "move.json"))
    assert playback.contacts == frozenset()
    np.testing.assert_allclose(sim.data.site("tool").xpos, [0.45, -0.25, 0.1], atol=1e-3)

    scene["goal"]["pose"]["xyz"] = [0.45, 0, 0.1]
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    assert "room/carton" in run(PROGRAM, "plan", "scene.json", "--timeout", PATIENCE, cwd=tmp_path, status=1).stderr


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


@pytest.mark.parametrize(("angle", "pairs"), [(0.2, []), (0.205, []), (0.25, ["left right"])])
def test_hinged_fingers_may_shut_on_each_other(angle, pairs):
    sim = simulate("""<default><geom size=".01" pos="0 0 .05"/><joint range="0 .4"/></default>
        <worldbody><body name="palm">
          <body name="left" pos=".02 0 0"><joint name="l" axis="0 -1 0"/><geom/></body>
          <body name="right" pos="-.02 0 0"><joint name="r" axis="0 1 0"/><geom/></body></body></worldbody>
        <equality><joint joint1="r" joint2="l"/></equality><actuator><motor joint="l"/></actuator>""")
    assert touching(sim.robot, sim.world, [angle]) == pairs


@pytest.mark.parametrize(("gap", "free"), [(0.0001, True), (-0.001, False)])
def test_beads_on_the_tips_of_held_fingers_may_meet(gap, free):
    finger = """<body name="{0}" pos="{1} 0 .05"><joint name="{0}" type="slide" axis="{1} 0 0" range="-.01 .04"/>
        <geom type="box" size=".01 .01 .01"/><geom size=".0006" pos="{2} 0 0"/></body>"""
    sim = simulate(f"""<worldbody><body name="palm"><joint name="turn"/><geom size=".01"/>
        {finger.format("left", 0.01, -0.01)}{finger.format("right", -0.01, 0.01)}</body></worldbody>
        <equality><joint joint1="right" joint2="left"/></equality><actuator><motor joint="left"/></actuator>""")
    planner = cw.Planner(sim.group("palm", held={"left": gap}, **LIMITS))
    assert bool(planner.plan(sim.world, [0], cw.JointGoal([1]), timeout=PATIENCE)) == free


def test_a_part_in_the_robots_file_is_said_to_be_a_link():
    planner = cw.Planner(cw.JointGroup(cw.load_robot(CELL), ["pan"]))
    with pytest.raises(cw.InputError, match="'cube' is in the robot's file"):
        planner.plan_task(cw.World(), [0], [cw.AttachStep("cube", "tool")])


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


SWING = """<mujoco><compiler angle="radian"/><worldbody>
  <body name="base" mocap="true"><body name="arm"><joint name="turn" axis="0 0 1" range="-2 2" {joint}/>
    <geom type="capsule" size=".03" fromto="0 0 0 .5 0 0" {geom}/><site name="tool" pos=".5 0 0"/></body></body>
  <body name="cube" pos="2 2 0"><freejoint/><geom size=".05" {geom}/>
    <body name="lid" pos="0 0 .1"><geom size=".02" {geom}/></body></body>
  {more}
</worldbody><actuator><position joint="turn" kp="10" ctrlrange="-1 .5" forcerange="-5 5"/></actuator>
<keyframe><key name="same"/><key name="near" qpos="0 .3 .2 0 1 0 0 0"/><key name="shifted" mpos="0 0 1"/></keyframe>
</mujoco>"""


def swing(folder, joint="", geom="", more=""):
    (folder / "swing.xml").write_text(SWING.format(joint=joint, geom=geom, more=more))
    return folder / "swing.xml"


def test_a_keyframe_that_moves_another_body_is_refused_and_controls_limit_a_joint(tmp_path):
    group = cw.JointGroup(cw.load_robot(swing(tmp_path)))
    assert group.state("same") == {"turn": 0}
    for key, body in (("near", "cube"), ("shifted", "base")):
        with pytest.raises(cw.InputError, match=f"also moves body '{body}'"):
            group.state(key)
    assert (group.limits.lower[0], group.limits.upper[0]) == (-1, 0.5)


def test_what_goes_unchecked_is_warned_of(tmp_path):
    def warnings(**parts):
        return " ".join(cw.load_robot(swing(tmp_path, **parts)).warnings)

    assert not re.search("touch nothing|margin", warnings())
    assert re.search("'arm'.*touch nothing else", warnings(geom='conaffinity="0"'))
    assert re.search("do not count.*dof_dampingpoly", warnings(joint='damping="1 2"'))
    assert re.search("margin of 2", warnings(geom='margin=".002"'))
    post = '<body name="post" pos="1 0 0"><geom size=".1" contype="0" conaffinity="0"/></body>'
    assert re.search("'post'.*touch nothing else", warnings(more=post))
    with pytest.warns(UserWarning, match="'post'"):
        cw.load_world(swing(tmp_path, more=post))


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


BOOM = """<worldbody>{scenery}
  <body name="boom"><joint name="turn" axis="0 0 1" range="-2 2"/>
    <geom type="capsule" size=".03" fromto="0 0 0 .5 0 0" {geom}/></body>
</worldbody><actuator><motor joint="turn"/></actuator>"""


def test_a_body_with_only_visuals_meets_what_is_outside_its_file(tmp_path):
    post = '<geom size=".05" pos=".3 0 0"/>'
    file = write(tmp_path, BOOM.format(scenery=post, geom='contype="0" conaffinity="0"'))
    world = cw.World([cw.Obstacle("post", cw.Sphere(0.05), cw.make_pose([0.3, 0, 0]))])
    assert touching(cw.load_robot(file), world, [0]) == ["boom post"]
    assert "nothing in the model is checked" in " ".join(cw.load_robot(file).warnings)
    assert touching(cw.load_robot(file, waived_links=["boom"]), world, [0]) == []


@pytest.mark.parametrize(
    "scenery",
    [
        "<geom {}/>",
        "<body><geom {}/></body>",
        '<body><geom {}/><body><joint/><geom size=".01" pos="2 0 0"/></body></body>',
    ],
)
def test_the_surroundings_in_a_robots_file_are_kept_at_the_margin(scenery, tmp_path):
    beam = scenery.format('size=".05" pos=".3 0 .1"')
    robot = cw.load_robot(write(tmp_path, BOOM.format(scenery=beam, geom="")))
    for margin, passes in [(0.019, True), (0.021, False)]:
        world = cw.World()
        world.margin = margin
        checker = cw.CollisionChecker(cw.CollisionModel(cw.JointGroup(robot, ["turn"])), world)
        assert checker.is_free([0]) == passes
        assert checker.obstacle_clearance([0]).distance == pytest.approx(0.02, abs=1e-4)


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


LOADED = """<default><joint axis="0 1 0" range="-3 3"/><geom type="capsule" size=".02"/></default>
<worldbody><body><joint name="a" {joint}/><geom fromto="0 0 0 .3 0 0"/>
  <body name="hand" pos=".3 0 0"><joint name="b" armature=".02" damping=".1"/><geom fromto="0 0 0 .2 0 0"/></body>
</body></worldbody>
<actuator><motor joint="a" gear="2" ctrlrange="-3 3" {motor}/><motor joint="b" ctrlrange="-5 5"/></actuator>"""


def inverse_dynamics(model, q, v, a):
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.qacc = q, v, a
    mujoco.mj_inverse(model, data)
    return data.qfrc_inverse.copy()


@pytest.mark.parametrize(
    ("joint", "motor"),
    [
        ('armature="2"', ""),
        ('damping="8"', ""),
        ('stiffness="2" springref=".5" ref=".2" armature="1"', ""),
        ('frictionloss="3" armature=".3"', ""),
        ("", 'armature=".3" damping="1"'),
    ],
)
def test_torque_limits_count_what_the_actuators_must_overcome(joint, motor):
    sim = simulate(LOADED.format(joint=joint, motor=motor))
    group = sim.group("hand", **LIMITS)
    trajectory = cw.Planner(group).plan(sim.world, [1, 0], cw.JointGoal([-0.7, 1]), timeout=PATIENCE).trajectory
    _, *states = trajectory.sample(np.linspace(0, trajectory.duration, 300))
    shares = [abs(inverse_dynamics(sim.model, *state)[0]) / 6 for state in zip(*states, strict=True)]
    assert 0.9 < max(shares) <= 1
    unlimited = cw.Planner(sim.group("hand", torque=False, **LIMITS))
    quick = unlimited.plan(sim.world, [1, 0], cw.JointGoal([-0.7, 1]), timeout=PATIENCE).trajectory
    assert cw.Planner(group).check(sim.world, quick).status == "limit_breach"


def test_a_simulations_own_gravity_counts():
    def status(option="", compensation=0):
        body = LOADED.format(joint="", motor="").replace("<body>", f'<body gravcomp="{compensation}">')
        sim = simulate(option + body.replace('name="hand"', f'name="hand" gravcomp="{compensation}"'))
        return cw.Planner(sim.group("hand", **LIMITS)).plan(sim.world, [0, 0], {"b": 0.1}, timeout=PATIENCE).status

    heavy = '<option gravity="0 0 -50"/>'
    assert [status(), status(heavy), status(heavy, 1)] == ["success", "load_too_heavy", "success"]


def test_dynamics_count_armatures_springs_and_compensation():
    body = LOADED.format(joint='armature=".4" damping="3" stiffness="2" springref=".5"', motor='armature=".1"')
    sim = simulate(body.replace('name="hand"', 'name="hand" gravcomp=".7"'))
    dynamics, random = cw.Dynamics(sim.group("hand"), damping=True), np.random.default_rng(3)
    for q, v, a in random.uniform(-1, 1, (5, 3, 2)):
        torques = inverse_dynamics(sim.model, q, v, a)
        np.testing.assert_allclose(dynamics.inverse(q, v, a), torques, atol=1e-9)
        np.testing.assert_allclose(dynamics.forward(q, v, torques), a, atol=1e-9)
        np.testing.assert_allclose(dynamics.mass_matrix(q) @ a, torques - dynamics.inverse(q, v, [0, 0]), atol=1e-9)


@pytest.mark.parametrize("flags", ["", 'spring="disable"', 'damper="disable"', 'spring="disable" damper="disable"'])
@pytest.mark.parametrize("late", [False, True])
def test_only_the_forces_that_mujoco_applies_are_counted(flags, late):
    body = LOADED.format(joint='damping="3" stiffness="2" springref=".5"', motor='damping=".1"')
    body = body.replace('name="hand"', f'name="hand" gravcomp="{0 if late else 1}"')
    model = mujoco.MjModel.from_xml_string(f"<mujoco><option><flag {flags}/></option>{body}</mujoco>")
    model.body_gravcomp[-1] = 1
    sim = cw.MujocoSimulation(model, mujoco.MjData(model))
    state = np.radians([[1, 2], [30, 40], [50, 60]])
    torques = cw.Dynamics(sim.group("hand"), damping=True).inverse(*state)
    np.testing.assert_allclose(torques, inverse_dynamics(model, *state), atol=1e-9)
    model.opt.disableflags ^= int(mujoco.mjtDisableBit.mjDSBL_SPRING)
    with pytest.raises(cw.InputError, match="make a new"):
        sim.refresh()


@pytest.mark.parametrize(("cap", "free"), [("", True), ('actuatorfrcrange="-9 9"', False)])
def test_compensation_is_free_unless_it_comes_out_of_a_joints_range(cap, free):
    body = LOADED.format(joint=f'actuatorgravcomp="true" {cap}', motor="")
    sim = simulate(body.replace("<body", '<body gravcomp="1"'))
    holding = cw.Dynamics(sim.group("hand")).inverse([0, 0], [0, 0], [0, 0])
    assert (abs(holding).max() < 1e-9) == free
    assert any("include gravcomp" in warning for warning in sim.robot.warnings) != free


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


def test_a_door_that_is_drawn_through_the_arm_is_no_linkage():
    sim = simulate("""<worldbody><body name="table">
        <body name="arm"><joint name="a"/><geom type="capsule" size=".03" fromto="0 0 0 .5 0 0"/></body>
        <body name="door" pos=".4 .3 0"><joint name="d"/><geom type="box" size=".01 .2 .2" pos="0 -.2 0"/></body>
        </body></worldbody><actuator><motor joint="a"/></actuator>""")
    assert touching(sim.robot, sim.world, [0, 0]) == ["arm door"]


def test_what_a_link_is_sunk_into_may_not_move():
    sim = simulate("""<worldbody><body name="table"><geom type="box" size="1 1 .1"/></body>
        <body name="turret" pos="0 0 .148"><joint name="turn"/><geom size=".05"/></body>
        </worldbody><actuator><motor joint="turn"/></actuator>""")
    assert touching(sim.robot, sim.world, [0]) == []
    sim.model.body("table").pos[2] += 0.2
    with pytest.raises(cw.InputError, match="mount has been edited"):
        sim.refresh()
