"""The models and helpers that the tests with MuJoCo share."""

import clearway as cw
import mujoco
from python_support import EXAMPLES

CELL = EXAMPLES / "mjcf/cell.xml"

LIMITS = {"velocity": 2, "acceleration": 8, "jerk": 200}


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


BOOM = """<worldbody>{scenery}
  <body name="boom"><joint name="turn" axis="0 0 1" range="-2 2"/>
    <geom type="capsule" size=".03" fromto="0 0 0 .5 0 0" {geom}/></body>
</worldbody><actuator><motor joint="turn"/></actuator>"""
