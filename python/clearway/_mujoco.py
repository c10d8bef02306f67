"""A robot and a world that follow a live simulation in the user's own MuJoCo."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from . import _core
from ._base import Array, InputError
from ._collision import World
from ._kinematics import link_pose
from ._model import GroupOptions, JointGroup, Robot
from ._mujoco_control import Controller, MjData, MjModel, import_mujoco
from ._mujoco_grasps import Grasp
from ._mujoco_model import ModelReader
from ._mujoco_playback import Playback, Run
from ._results import AnyMotion, Event, Motion, as_segments
from ._servo import Servo, ServoStep
from ._stdlib import Unpack
from ._task import AttachStep, DetachStep, SetStep, WaitStep

# Metres by which a link may be from where the robot's joints put it, beyond its padding. MuJoCo's couplings are soft.
PLAY = 0.003
# Metres, or radians, by which the robot's base or a part of an obstacle may shift and still be where it was.
RIGID = 1e-6


def geom_poses(data: MjData, geoms: Sequence[int]) -> Array:
    poses = np.tile(np.eye(4), (len(geoms), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = data.geom_xmat[geoms].reshape(-1, 3, 3), data.geom_xpos[geoms]
    return poses


class MujocoSimulation:
    """The `robot` and the `world` of an `mujoco.MjModel`, posed as in an `mujoco.MjData`. Use it from one thread.

    `robot` names the body or bodies from which the robot hangs. By default that is each child of the world that has an
    actuated joint. All else that can be touched is an obstacle. `bounds` are as for `load_robot`. Without
    `couplings`, equalities are left out, and each joint is independent and where it is measured.
    """

    def __init__(
        self,
        model: MjModel,
        data: MjData,
        robot: str | Sequence[str] = (),
        *,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        couplings: bool = True,
    ) -> None:
        self._mujoco = mujoco = import_mujoco()
        if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
            raise TypeError(f"expected an MjModel and an MjData, not {type(model).__name__} and {type(data).__name__}")
        if len(data.qpos) != model.nq or len(data.geom_xpos) != model.ngeom:
            raise InputError("the MjData was made for another model")
        self.model, self.data = model, data
        roots = [robot] if isinstance(robot, str) else robot
        self._reader = ModelReader(model, data, couplings)
        parts = _core.convert_mujoco(self._reader, roots, bounds or {})
        self.robot: Robot = parts["robot"]
        self.world = World(parts["obstacles"])
        self.world.margin = parts["margin"]
        for first, second in parts["allowed_collisions"]:
            self.world.allow_collision(first, second)
        joint_ids = {name: i for i, name in enumerate(parts["joint_names"]) if name}
        self._controller = Controller(model, data, self.robot, joint_ids)
        movable = [joint.name for joint in self.robot.joints if joint.type != "fixed"]
        self._floating = {name: 0.0 for name in movable if name not in joint_ids}
        self._owners: list[str] = parts["geom_owners"]
        self._link_geoms = [
            g for g, body in enumerate(model.geom_bodyid) if parts["body_links"][body] and self._owners[g]
        ]
        self._links = {self._owners[geom] for geom in self._link_geoms}
        self._sites = [
            s for s, body in enumerate(model.site_bodyid) if parts["body_links"][body] and model.site(s).name
        ]
        self._mounted_geoms = self._link_geoms + list(parts["bearing_geoms"])
        self._whole, self._grasps = JointGroup(self.robot), dict[str, Grasp]()
        self._paddings = parts["body_paddings"][model.geom_bodyid[self._link_geoms]]

        # `_measured` follows the simulation. In `_planned`, only the robot's independent joints ever change.
        self._measured, self._planned = mujoco.MjData(model), mujoco.MjData(model)
        self._copy_state(self._measured)
        self._copy_state(self._planned)
        self._mounts = self._link_mounts()
        # An obstacle is moved by its first part (S), which is fixed in its geom (G).
        first_parts: dict[str, tuple[int, Array]] = {}
        for obstacle, geom in zip(parts["obstacles"], parts["obstacle_geoms"], strict=True):
            X_GS = np.linalg.inv(geom_poses(self._measured, [geom])[0]) @ obstacle.pose
            first_parts.setdefault(obstacle.name, (geom, X_GS))
        self._first_parts = first_parts
        self._part_geoms = np.array(parts["obstacle_geoms"], dtype=int)
        self._leading_geoms = [first_parts[obstacle.name][0] for obstacle in parts["obstacles"]]
        self._layout = self._parts_layout()
        tops = np.unique(model.body_rootid[model.geom_bodyid[self._link_geoms]])
        free = model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]
        self._bases = tops[(model.body_mocapid[tops] >= 0) | np.isin(tops, free)]
        self.refresh()

    def _copy_state(self, copy: MjData) -> None:
        copy.qpos, copy.mocap_pos, copy.mocap_quat = self.data.qpos, self.data.mocap_pos, self.data.mocap_quat
        self._mujoco.mj_kinematics(self.model, copy)

    def _parts_layout(self) -> Array:
        """Where each part of an obstacle is against its first."""
        leading = np.linalg.inv(geom_poses(self._measured, self._leading_geoms))
        return np.asarray(leading @ geom_poses(self._measured, self._part_geoms.tolist()), dtype=np.float64)

    def _link_mounts(self) -> Array:
        """The poses of the robot and its mounts in one configuration, which change only if the model is edited."""
        self._pose_planned(np.full(len(self._controller.names), 0.5))
        data, geoms, sites = self._planned, self._mounted_geoms, self._sites
        positions = np.vstack([data.geom_xpos[geoms], data.site_xpos[sites]])
        return np.hstack([positions, np.vstack([data.geom_xmat[geoms], data.site_xmat[sites]])])

    def _pose_planned(self, q: Array) -> None:
        controller = self._controller
        self._planned.qpos[controller.addresses] = controller.coupling @ q + controller.offsets
        self._mujoco.mj_kinematics(self.model, self._planned)

    @property
    def state(self) -> dict[str, float]:
        """Where each independent joint of the robot now is: the start of a plan."""
        return dict(zip(self._controller.names, self._controller.positions().tolist(), strict=True)) | self._floating

    def group(self, link: str, **options: Unpack[GroupOptions]) -> JointGroup:
        """The joints that carry a body or a site, with all others held where they now are.

        Their actuators' force ranges are kept as torque limits, unless `torque` says otherwise.
        """
        above = {joint.child: joint for joint in self.robot.joints}
        if link not in above:
            raise InputError(f"the robot has no body or site named {link!r}")
        names: list[str] = []
        while joint := above.get(link):
            if joint.type != "fixed" and joint.name not in self._floating:
                names.insert(0, joint.mimic.joint if joint.mimic else joint.name)
            link = joint.parent
        options["held"] = self.state | dict(options.get("held", {}))
        if any(joint.effort is not None and joint.name in names for joint in self.robot.joints):
            options.setdefault("torque", True)
        return JointGroup(self.robot, list(dict.fromkeys(names)), **options)

    def refresh(self) -> dict[str, float]:
        """Moves the obstacles of `world` to where they now are, and returns `state`. The simulation is not changed.

        A part that `play` has picked up is attached for as long as the robot holds it. Raises InputError if a link
        is not where the robot's joints put it, as when its base has moved.
        """
        if not np.isfinite(self.data.qpos).all():
            raise InputError("the simulation's qpos is not finite")
        if not np.allclose(self._link_mounts(), self._mounts, rtol=0, atol=1e-9):
            raise InputError("the robot or its mount has been edited in the MjModel; make a new MujocoSimulation")
        self._copy_state(self._measured)
        if edited := self._reader.first_edited():
            raise InputError(f"{edited} has been edited in the MjModel; make a new MujocoSimulation")
        if not np.allclose(self._parts_layout(), self._layout, rtol=0, atol=RIGID):
            raise InputError("a part of an obstacle has been edited in the MjModel; make a new MujocoSimulation")
        self._pose_planned(self._controller.positions())
        for name in ("xpos", "xmat"):
            shifts = (getattr(self._measured, name) - getattr(self._planned, name))[self._bases]
            if (abs(shifts) > RIGID).any():
                raise InputError("the robot's base has moved; make a new MujocoSimulation")
        gaps = geom_poses(self._measured, self._link_geoms) - geom_poses(self._planned, self._link_geoms)
        turns = np.linalg.norm(gaps[:, :3, :3], axis=(1, 2)) / np.sqrt(2)
        errors = np.linalg.norm(gaps[:, :3, 3], axis=1) + turns * self.model.geom_rbound[self._link_geoms]
        if (errors > self._paddings + PLAY).any():
            worst = int(np.argmax(errors - self._paddings))
            raise InputError(
                f"link {self._owners[self._link_geoms[worst]]!r} is {errors[worst] * 1000:.1f} mm from where the "
                "robot's joints put it. A linkage or a coupling is bent; let it settle, or pass couplings=False"
            )
        for name, grasp in self._grasps.items():
            grasp.detach(self.world, name)
        names = [name for name in {one.name for one in self.world.obstacles} if name in self._first_parts]
        poses = geom_poses(self._measured, [self._first_parts[name][0] for name in names])
        for name, X_WG in zip(names, poses, strict=True):
            self.world.move(name, X_WG @ self._first_parts[name][1])
        for name, grasp in list(self._grasps.items()):
            X_WL, X_LG, touched = self._observe_part(name, grasp.link)
            if name in names and grasp.holds(X_LG, touched):
                grasp.attach(self.world, name, X_WL)
            else:
                del self._grasps[name]
        return self.state

    def _observe_part(self, name: str, link: str) -> tuple[Array, Array, bool]:
        """Where a link (L) is, where an obstacle's first geom (G) is in it, and whether the robot touches that."""
        self._copy_state(self._measured)
        self._mujoco.mj_collision(self.model, self._measured)
        pairs = [{self._owners[one.geom1], self._owners[one.geom2]} for one in self._measured.contact]
        state = self.state
        X_WL = link_pose(self._whole, link, [state[joint] for joint in self._whole.joint_names])
        X_WG = geom_poses(self._measured, [self._first_parts[name][0]])[0]
        return X_WL, np.linalg.inv(X_WL) @ X_WG, any(name in pair and pair & self._links for pair in pairs)

    def _take(self, step: AttachStep) -> None:
        self._release(step.object)
        if step.object in self._first_parts and any(link.name == step.link for link in self.robot.links):
            _, X_LG, touched = self._observe_part(step.object, step.link)
            radius = self.model.geom_rbound[self._first_parts[step.object][0]]
            self._grasps[step.object] = Grasp(step.link, step.touch_links, X_LG, radius, touched)

    def _release(self, name: str) -> None:
        if grasp := self._grasps.pop(name, None):
            grasp.detach(self.world, name)

    def _slip(self) -> float:
        slips = [grasp.slip(self._observe_part(name, grasp.link)[1]) for name, grasp in self._grasps.items()]
        return max(slips, default=0.0)

    def play(
        self,
        motion: AnyMotion,
        *,
        on_step: Callable[[], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> Playback:
        """Steps the simulation through a result, a task's segments or a trajectory, by setting its controls.

        `on_step` is called after each step, as to record or to draw. `on_event` is called as each event begins. It must
        do what no actuator can, such as turning on suction or adding a part.
        """
        segments, controller = as_segments(motion), self._controller
        columns: list[int] = []
        for segment in segments:
            if isinstance(segment, Motion):
                columns += controller.columns(segment.trajectory.joint_names)
            elif segment.time is not None:
                raise InputError(f"step {segment.step} has an event during a motion; play the result's timeline()")
            elif isinstance(segment.action, SetStep):
                columns += controller.columns(list(segment.action.values))
            elif on_event is None and not isinstance(segment.action, AttachStep | DetachStep | WaitStep):
                raise InputError(f"step {segment.step} changes the world, which no actuator can; do that in on_event")
        controller.select(columns, hold_drifting=True)
        run = Run(self, on_step)
        for segment in segments:
            if isinstance(segment, Motion):
                run.move(segment.trajectory)
                continue
            if on_event is not None:
                on_event(segment)
            run.carry_out(segment)
        return run.playback()

    def follow(self, servo: Servo, step: ServoStep) -> Playback:
        """Steps the simulation through the period that ends at a servo's set-point."""
        timestep = self.model.opt.timestep
        count = round(servo.period / timestep)
        if count < 1 or abs(count * timestep - servo.period) > 1e-9:
            raise InputError(f"the servo's period of {servo.period} s is no multiple of the timestep, {timestep} s")
        columns = self._controller.columns(servo.group.joint_names)
        self._controller.select(columns)
        run = Run(self, None)
        before = (np.arange(count)[:, None] - count) * timestep
        velocities = step.velocities + step.accelerations * before
        positions = step.positions + (step.velocities + velocities) / 2 * before
        run.track(columns, positions, velocities, np.tile(step.accelerations, (count, 1)), step.positions)
        return run.playback()
