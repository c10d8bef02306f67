"""Torques of MJCF models, against MuJoCo's own inverse dynamics."""

import clearway as cw
import mujoco
import numpy as np
import pytest
from mujoco_support import LIMITS, simulate
from python_support import PATIENCE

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
