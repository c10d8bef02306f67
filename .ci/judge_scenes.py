"""Plans and checks each example and each vendor's robot, and shows the outside judge those that it can read."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent

# The part of a scene that the judge reads.
SCENE_KEYS = {
    "version",
    "name",
    "robot",
    "group",
    "limits",
    "obstacles",
    "attached",
    "start",
    "goal",
    "margin",
    "clearance",
    "posture",
    "planner",
}
ROBOT_KEYS = {"model", "srdf", "packages"}
BODY_KEYS = {"name", "pose", "link", "touch_links", "mass", "box", "sphere", "cylinder", "capsule", "mesh"}
GOAL_KEYS = {"joints", "link", "pose", "tolerance", "linear"}
# What the judge of tool paths reads in a goal.
PATH_KEYS = {"link", "follow", "frame", "speed", "min_speed", "blend", "free_axis", "tolerance"}


def follows_path(scene: Json) -> bool:
    return "follow" in scene.get("goal", {})


def unread_keys(scene: Json) -> set[str]:
    if "arms" in scene:
        return {"arms"}
    goals = scene.get("goal", [])
    unread: set[str] = (scene.keys() - SCENE_KEYS) | (scene["robot"].keys() - ROBOT_KEYS)
    unread.update(
        key for body in scene.get("obstacles", []) + scene.get("attached", []) for key in body.keys() - BODY_KEYS
    )
    read = PATH_KEYS if follows_path(scene) else GOAL_KEYS
    unread.update(key for goal in (goals if isinstance(goals, list) else [goals]) for key in goal.keys() - read)
    return unread | ({"a named start"} if isinstance(scene["start"], str) else set())


def run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{' '.join(map(str, command))} ended with {done.returncode}")
    return done.stdout


def plan(clearway: Path, scene: Path, result: Path) -> None:
    run(clearway, "plan", scene, "--timeout", "120", "-o", result)
    run(clearway, "check", scene, result)


def expanded(clearway: Path, file: Path, models: Path) -> Path:
    """The same scene on plain URDF and SRDF, which go in `models`, with its joint_limits.yaml written out."""
    scene = json.loads(file.read_text("utf-8"))
    robot = scene["robot"]
    arguments = [f"{name}:={value}" for name, value in robot.pop("args", {}).items()]
    for key in robot.keys() & {"model", "srdf"}:
        plain = models / f"{file.stem}.expanded.{'urdf' if key == 'model' else 'srdf'}"
        plain.write_text(run(clearway, "expand", file.parent / robot[key], *arguments), "utf-8")
        robot[key] = str(plain)
    robot["packages"] = {package.name: str(package) for package in file.parent.glob("packages/*")}
    if "joint_limits" in robot:
        joints = yaml.safe_load((file.parent / robot.pop("joint_limits")).read_text("utf-8"))["joint_limits"]
        scene["limits"] = {
            kind: {name: limits[f"max_{kind}"] for name, limits in joints.items() if limits.get(f"has_{kind}_limits")}
            for kind in ("velocity", "acceleration", "jerk")
        }
    plain = file.with_suffix(".expanded.json")
    plain.write_text(json.dumps(scene), "utf-8")
    return plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clearway", type=Path, help="the built program")
    parser.add_argument("data", type=Path, help="the folder that holds tools/judge.py and xacro/")
    args = parser.parse_args()
    judge = args.data / "tools/judge.py"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = folder / "result.json"
        examples = shutil.copytree(ROOT / "scenes/examples", folder / "examples")
        for scene in sorted(examples.glob("*.json")):
            plan(args.clearway, scene, result)
            document = json.loads(scene.read_text("utf-8"))
            if not judge.exists():
                verdict = f"not judged, as there is no {judge}"
            elif unread := unread_keys(document):
                verdict = f"not judged, as it has {', '.join(sorted(unread))}"
            else:
                script = judge.with_name("judge_follow.py") if follows_path(document) else judge
                # Beside the model, where the paths of its meshes begin.
                plain = expanded(args.clearway, scene, (examples / document["robot"]["model"]).parent)
                verdict = "; ".join(run(sys.executable, script, plain, result).splitlines())
            print(f"{scene.name}: planned and checked; {verdict}", flush=True)
        if not judge.exists():
            return
        (folder / "packages").symlink_to((args.data / "xacro/packages").resolve())
        for source in sorted(ROOT.glob("tests/shipped/*.json")):
            scene = folder / source.name
            scene.write_bytes(source.read_bytes())
            plan(args.clearway, scene, result)
            verdict = run(sys.executable, judge, expanded(args.clearway, scene, folder), result).strip()
            print(f"{scene.name}: planned and checked from xacro; {verdict}", flush=True)


if __name__ == "__main__":
    main()
