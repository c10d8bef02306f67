"""MJCF models as they are read, against MuJoCo's own poses and contacts."""

import json
import re

import clearway as cw
import mujoco
import numpy as np
import pytest
from mujoco_support import CELL, LIMITS, cell, chain, mjcf, simulate, swing, write
from python_support import EXAMPLES, PATIENCE, PROGRAM, run, run_python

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


def test_a_part_in_the_robots_file_is_said_to_be_a_link():
    planner = cw.Planner(cw.JointGroup(cw.load_robot(CELL), ["pan"]))
    with pytest.raises(cw.InputError, match="'cube' is in the robot's file"):
        planner.plan_task(cw.World(), [0], [cw.AttachStep("cube", "tool")])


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
