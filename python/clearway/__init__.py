"""Proved motion planning for robot arms. Units are metres, radians, seconds and kilograms."""

from . import _core
from ._base import InputError
from ._collision import (
    AttachedBody,
    CollisionChecker,
    CollisionModel,
    Obstacle,
    Proximity,
    TimedProximity,
    World,
    load_world,
)
from ._kinematics import Dynamics, Payload, inverse_kinematics, link_jacobian, link_pose, link_poses, make_pose
from ._many import plan_many
from ._model import Inertial, Joint, JointGroup, JointLimits, LimitSource, LimitSources, Link, Mimic, Robot, load_robot
from ._planner import Planner, planner_names
from ._request import (
    AllPoses,
    AttachStep,
    DetachStep,
    Goal,
    JointGoal,
    LinearGoal,
    MoveStep,
    NamedGoal,
    PoseGoal,
    SetStep,
    TaskStep,
    TiltConstraint,
)
from ._results import (
    Arrival,
    CheckResult,
    Event,
    IkResult,
    Motion,
    PlanResult,
    PlanStats,
    Segment,
    Status,
    TorquePeak,
    ViewResult,
    read_segments,
)
from ._scenes import SceneRunner, SceneSetup, export_motion, plan, view
from ._shapes import Box, Capsule, Cylinder, Mesh, PointCloud, Shape, Sphere, load_mesh, load_point_cloud
from ._trajectory import Trajectory, TrajectoryPoint, read_trajectory

__version__: str = _core.version
__all__ = [
    "AllPoses",
    "Arrival",
    "AttachStep",
    "AttachedBody",
    "Box",
    "Capsule",
    "CheckResult",
    "CollisionChecker",
    "CollisionModel",
    "Cylinder",
    "DetachStep",
    "Dynamics",
    "Event",
    "Goal",
    "IkResult",
    "Inertial",
    "InputError",
    "Joint",
    "JointGoal",
    "JointGroup",
    "JointLimits",
    "LimitSource",
    "LimitSources",
    "LinearGoal",
    "Link",
    "Mesh",
    "Mimic",
    "Motion",
    "MoveStep",
    "NamedGoal",
    "Obstacle",
    "Payload",
    "PlanResult",
    "PlanStats",
    "Planner",
    "PointCloud",
    "PoseGoal",
    "Proximity",
    "Robot",
    "SceneRunner",
    "SceneSetup",
    "Segment",
    "SetStep",
    "Shape",
    "Sphere",
    "Status",
    "TaskStep",
    "TiltConstraint",
    "TimedProximity",
    "TorquePeak",
    "Trajectory",
    "TrajectoryPoint",
    "ViewResult",
    "World",
    "export_motion",
    "inverse_kinematics",
    "link_jacobian",
    "link_pose",
    "link_poses",
    "load_mesh",
    "load_point_cloud",
    "load_robot",
    "load_world",
    "make_pose",
    "plan",
    "plan_many",
    "planner_names",
    "read_segments",
    "read_trajectory",
    "view",
]

# Pickles and tracebacks name a class by its public place, so the modules behind it are free to change.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
