"""Runs one of Tesseract's planners on a job from tesseract.py: tesseract_plan.py JOB.json RESULT.json

It needs only the package tesseract-robotics-nanobind, and imports nothing from the driver.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from tesseract_robotics import tesseract_command_language as language
from tesseract_robotics import tesseract_common as common
from tesseract_robotics import tesseract_motion_planners_descartes as descartes
from tesseract_robotics import tesseract_motion_planners_trajopt as trajopt
from tesseract_robotics.planning import profiles as defaults
from tesseract_robotics.tesseract_environment import Environment
from tesseract_robotics.tesseract_motion_planners import PlannerRequest

Json = dict[str, Any]
PROFILE = "DEFAULT"
FREE_AXIS_STEP = math.radians(15)  # Descartes's time grows with the square of the turns that it tries.


def descartes_planner(job: Json) -> tuple[Any, Any]:
    """The planner and its profiles."""
    if job["free_z"]:
        # Every winding of every one of these turns would be thousands of states for each pose.
        options = {
            "sample_axis": (0, 0, 1),
            "sample_resolution": FREE_AXIS_STEP,
            "sample_min": -math.pi,
            "sample_max": math.pi - FREE_AXIS_STEP,
        }
    else:
        options = {"use_redundant_joint_solutions": True}
    profiles = defaults.create_descartes_default_profiles([PROFILE], num_threads=1, **options)
    return descartes.DescartesMotionPlannerD(defaults.DESCARTES_DEFAULT_NAMESPACE), profiles


def trajopt_planner(job: Json) -> tuple[Any, Any]:
    """The planner and its profiles: the package's defaults, with the iterations of its examples of tool paths."""
    namespace = defaults.TRAJOPT_DEFAULT_NAMESPACE
    profiles = defaults.create_trajopt_default_profiles([PROFILE])
    move = trajopt.TrajOptDefaultMoveProfile()
    move.cartesian_cost_config.enabled = move.joint_cost_config.enabled = False
    move.cartesian_constraint_config.coeff = np.array([5, 5, 5, 5, 5, 0 if job["free_z"] else 5], float)
    trajopt.ProfileDictionary_addTrajOptMoveProfile(profiles, namespace, PROFILE, move)
    solver = trajopt.TrajOptOSQPSolverProfile()
    solver.opt_params.max_iter = 200
    solver.opt_params.min_approx_improve = solver.opt_params.min_trust_box_size = 1e-3
    solver.opt_params.max_time = job["timeout"]
    trajopt.ProfileDictionary_addTrajOptSolverProfile(profiles, namespace, PROFILE, solver)
    return trajopt.TrajOptMotionPlanner(namespace), profiles


def program(job: Json, joints: list[str]) -> language.CompositeInstruction:
    info = common.ManipulatorInfo()
    info.manipulator, info.tcp_frame, info.working_frame = "planned", job["link"], job["frame"]
    moves = language.CompositeInstruction(PROFILE, info)
    seeds = np.array(job["seed"])[:, [job["joints"].index(name) for name in joints]]
    for matrix, seed in zip(job["poses"], seeds, strict=True):
        waypoint = language.CartesianWaypoint(common.Isometry3d(np.array(matrix)))
        waypoint.setSeed(common.JointState(joints, seed.copy()))
        wrapped = language.CartesianWaypointPoly_wrap_CartesianWaypoint(waypoint)
        move = language.MoveInstruction(wrapped, language.MoveInstructionType_LINEAR, PROFILE)
        moves.appendMoveInstruction(language.MoveInstructionPoly_wrap_MoveInstruction(move))
    return moves


def positions(instruction: language.InstructionPoly, joints: list[str]) -> list[float]:
    waypoint = language.InstructionPoly_as_MoveInstructionPoly(instruction).getWaypoint()
    state = language.WaypointPoly_as_StateWaypointPoly(waypoint)
    values = dict(zip(state.getNames(), state.getPosition().tolist(), strict=True))
    return [values[name] for name in joints]


def main() -> None:
    question, answer = map(Path, sys.argv[1:])
    job = json.loads(question.read_text("utf-8"))
    environment = Environment()
    if not environment.initFromUrdfSrdf(job["urdf"], job["srdf"], common.GeneralResourceLocator()):
        sys.exit(f"Tesseract cannot read the robot in {question}")
    environment.setState(job["start"])
    # These load plugins, which is no part of planning.
    environment.getDiscreteContactManager()
    environment.getContinuousContactManager()
    planner, profiles = {"Descartes": descartes_planner, "TrajOpt": trajopt_planner}[job["planner"]](job)
    request = PlannerRequest()
    request.env, request.profiles = environment, profiles
    request.instructions = program(job, list(environment.getJointGroup("planned").getJointNames()))
    began = time.perf_counter()
    response = planner.solve(request)
    result = {"seconds": time.perf_counter() - began, "solved": response.successful, "message": response.message}
    if response.successful:
        result["path"] = [positions(instruction, job["joints"]) for instruction in response.results]
    answer.write_text(json.dumps(result), "utf-8")


if __name__ == "__main__":
    main()
