"""Drives a MuJoCo model's actuators so that its joints follow set-points."""

import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._base import Array, InputError
from ._model import Robot

MjModel: TypeAlias = Any
MjData: TypeAlias = Any

# Of the feedback that is added to the actuators' own, in rad/s. More rejects loads better, and needs a shorter step.
BANDWIDTH = 60.0
# The speed at which friction is made up for in full. Less is more exact, and chatters.
SLIP = 0.01
# The share of a speed's error that an actuator's own damping may take out in one explicit step.
STABLE = 0.5
# Radians or metres that an idle position servo may still have to go, and be left alone.
DRIFT = 1e-3


def import_mujoco() -> ModuleType:
    """The user's own, which clearway does not depend on."""
    return importlib.import_module("mujoco")


class Controller:
    """Computed torque, turned into the control that makes each actuator give its share.

    Set-points have a value for each of `names`, the robot's independent joints. `joint_ids` has MuJoCo's id for every
    hinge and slide of the robot.
    """

    def __init__(self, model: MjModel, data: MjData, robot: Robot, joint_ids: dict[str, int]) -> None:
        self.mujoco, self.model, self.data = import_mujoco(), model, data
        joints = [joint for joint in robot.joints if joint.name in joint_ids and joint.type != "fixed"]
        self.names = [joint.name for joint in joints if joint.mimic is None]
        ids = [joint_ids[joint.name] for joint in joints]
        self.addresses, self.dofs = model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        self.own = [i for i, joint in enumerate(joints) if joint.mimic is None]
        # The position of every joint is `coupling @ q + offsets`.
        self.coupling, self.offsets = np.zeros((len(joints), len(self.names))), np.zeros(len(joints))
        for i, joint in enumerate(joints):
            if joint.mimic is None:
                self.coupling[i, self.names.index(joint.name)] = 1
            else:
                self.coupling[i, self.names.index(joint.mimic.joint)] = joint.mimic.multiplier
                self.offsets[i] = joint.mimic.offset
        self.moments = self._find_moments(ids)

    def _find_moments(self, ids: list[int]) -> Array:
        """How the length of each actuator changes with each joint. A row is zero unless that is constant."""
        model, kinds = self.model, self.mujoco.mjtTrn
        moments = np.zeros((len(model.actuator_trntype), model.njnt))
        outputs = getattr(model, "actuator_outadr", range(len(moments)))
        for i, kind in enumerate(model.actuator_trntype):
            target, gear = model.actuator_trnid[i, 0], model.actuator_gear[outputs[i], 0]
            if kind in (int(kinds.mjTRN_JOINT), int(kinds.mjTRN_JOINTINPARENT)):
                moments[i, target] = gear
            elif kind == int(kinds.mjTRN_TENDON):
                for k in model.tendon_adr[target] + np.arange(model.tendon_num[target]):
                    if model.wrap_type[k] == int(self.mujoco.mjtWrap.mjWRAP_JOINT):
                        moments[i, model.wrap_objid[k]] += gear * model.wrap_prm[k]
        return moments[:, ids]

    def positions(self) -> Array:
        return np.array(self.data.qpos[self.addresses[self.own]])

    def columns(self, names: Sequence[str]) -> list[int]:
        """The places of joints in a set-point. Raises unless actuators can move each of them on its own."""
        for name in names:
            if name not in self.names:
                raise InputError(f"joint {name!r} is not an independent hinge or slide of this simulation's robot")
        columns = [self.names.index(name) for name in names]
        reach = (self.moments @ self.coupling)[:, columns]
        loose = [name for name, own in zip(names, np.diag(np.linalg.pinv(reach) @ reach), strict=True) if own < 0.999]
        if loose:
            raise InputError(f"no actuator on a joint or a fixed tendon drives {loose} independently")
        return columns

    def _find_drifting(self) -> NDArray[np.bool_]:
        """The position servos that are on their way elsewhere, as after a reset. One that grips is in balance."""
        model, data = self.model, self.data
        self.mujoco.mj_forward(model, data)
        reach = self.moments @ self.coupling
        net = (data.qfrc_actuator + data.qfrc_passive + data.qfrc_constraint - data.qfrc_bias)[self.dofs]
        unbalanced, own = np.abs(np.c_[net, data.qfrc_actuator[self.dofs]].T @ self.coupling @ np.linalg.pinv(reach))
        stiffness = -model.actuator_biasprm[:, 1] * np.abs(reach).max(axis=1, initial=0)
        return np.asarray(unbalanced > np.maximum(own / 2, stiffness * DRIFT))

    def select(self, columns: Sequence[int], *, hold_drifting: bool = False) -> None:
        """Takes over the actuators of these joints, and any others that would not hold a position by themselves."""
        model, mujoco = self.model, self.mujoco
        reach = self.moments @ self.coupling
        affine = model.actuator_biastype == int(mujoco.mjtBias.mjBIAS_AFFINE)
        holds = affine & (model.actuator_biasprm[:, 1] < 0)
        if hold_drifting:
            holds &= ~self._find_drifting()
        needed = reach[:, list(columns)].any(axis=1)
        dynamics = [int(mujoco.mjtDyn.mjDYN_NONE), int(mujoco.mjtDyn.mjDYN_INTEGRATOR), int(mujoco.mjtDyn.mjDYN_FILTER)]
        dynamics.append(int(getattr(mujoco.mjtDyn, "mjDYN_FILTEREXACT", dynamics[-1])))
        usable = (
            (model.actuator_gaintype == int(mujoco.mjtGain.mjGAIN_FIXED))
            & (model.actuator_gainprm[:, 0] != 0)
            & (affine | (model.actuator_biastype == int(mujoco.mjtBias.mjBIAS_NONE)))
            & np.isin(model.actuator_dyntype, dynamics)
            & (model.actuator_plugin < 0)
        )
        for i in np.flatnonzero(needed & ~usable):
            name = mujoco.mj_id2name(model, mujoco.mjtObj.mjOBJ_ACTUATOR, i) or str(i)
            raise InputError(
                f"actuator {name!r} cannot be played on: it must have a fixed gain and an affine bias or none, as a "
                "motor, position, velocity or intvelocity actuator has"
            )
        chosen = np.flatnonzero(usable & (needed | (reach.any(axis=1) & ~holds)))
        self.controls = np.asarray(getattr(model, "actuator_ctrladr", np.arange(len(reach))))[chosen]
        self.lengths = self.moments[chosen]
        self.shares = np.linalg.pinv(reach[chosen].T) @ self.coupling.T
        self.gains = model.actuator_gainprm[chosen, 0]
        self.biases = model.actuator_biasprm[chosen, :3] * affine[chosen, None]
        # Euler's steps make an actuator's own damping chatter if it is too strong. That share of it is cancelled.
        strength = -self.biases[:, 2] * model.actuator_acc0[chosen] * model.opt.timestep
        euler = int(model.opt.integrator) == int(mujoco.mjtIntegrator.mjINT_EULER)
        self.cancelled = euler * (1 - STABLE / np.maximum(strength, STABLE))
        # An actuator with an activation gets the control that takes it there in one step.
        kinds, step = model.actuator_dyntype[chosen], model.opt.timestep
        self.lagging = np.flatnonzero(kinds != dynamics[0])
        self.activations = model.actuator_actadr[chosen[self.lagging]]
        self.filtered = kinds[self.lagging] != dynamics[1]
        self.urgency = (
            np.where(self.filtered, np.maximum(model.actuator_dynprm[chosen[self.lagging], 0], step), 1) / step
        )

    def step(self, q: Array, v: Array, a: Array) -> None:
        """Takes one step from the instant of this set-point."""
        model, data, mujoco = self.model, self.data, self.mujoco
        step, integrator = model.opt.timestep, int(model.opt.integrator)
        runge_kutta = integrator == int(mujoco.mjtIntegrator.mjINT_RK4)
        mujoco.mj_step1(model, data)
        q, v, a = self.coupling @ q + self.offsets, self.coupling @ v, self.coupling @ a
        # Euler's velocities are those of the step before, and an implicit integrator damps with those of the next.
        now = v if runge_kutta else v - a * step / 2
        damped = now if runge_kutta or integrator == int(mujoco.mjtIntegrator.mjINT_EULER) else now + a * step
        rate = min(BANDWIDTH, 0.15 / step)
        behind, slow = (q - data.qpos[self.addresses])[self.own], (now - data.qvel[self.dofs])[self.own]
        wanted, inertial = np.zeros(model.nv), np.zeros(model.nv)
        wanted[self.dofs] = a + self.coupling @ (rate**2 * behind + 2 * rate * slow)
        mujoco.mj_mulM(model, data, inertial, wanted)
        torques = (inertial + data.qfrc_bias - data.qfrc_passive)[self.dofs]
        torques += model.dof_frictionloss[self.dofs] * np.clip(v / SLIP, -1, 1)
        torques += model.dof_damping[self.dofs] * a * step * (not runge_kutta)
        if hasattr(model, "jnt_actgravcomp"):  # That share is not among the passive forces, and needs no control.
            torques -= (data.qfrc_gravcomp * model.jnt_actgravcomp[model.dof_jntid])[self.dofs]
        own = self.biases[:, 0] + self.biases[:, 1] * (self.lengths @ q) + self.biases[:, 2] * (self.lengths @ damped)
        own += self.cancelled * self.biases[:, 2] * (self.lengths @ (data.qvel[self.dofs] - damped))
        controls = (self.shares @ torques - own) / self.gains
        if len(self.lagging):
            held = data.act[self.activations]
            ahead = controls[self.lagging] - (self.biases[:, 1] * (self.lengths @ v) * step / self.gains)[self.lagging]
            controls[self.lagging] = held * self.filtered + (ahead - held) * self.urgency
        data.ctrl[self.controls] = controls
        (mujoco.mj_step if runge_kutta else mujoco.mj_step2)(model, data)
