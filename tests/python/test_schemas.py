"""The schemas on tool paths and on every kind of step. tests/docs tries them on the examples."""

import json
import os
from pathlib import Path

import clearway as cw
import jsonschema
import pytest
from python_support import PATIENCE, ROOT, cell_scene

SCENE, RESULT = (
    jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text("utf-8")))
    for kind in ("scene", "result")
)
TOOL_PATHS = Path(os.environ.get("CLEARWAY_DATA") or ROOT / "../shared") / "toolpaths"
BY_NAME = {"set", "open", "close", "from", "reached"}  # Their keys are names of joints.


def shortened(document):
    """Points are all alike, and slow to validate."""
    for one in (document, *document.get("segments", ())):
        if "points" in one:
            one["points"] = one["points"][:1]
    return document


def with_a_typo(value):
    """Each way to misspell one key."""
    if isinstance(value, list):
        for i, item in enumerate(value):
            yield from ([*value[:i], wrong, *value[i + 1 :]] for wrong in with_a_typo(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield {name + "x" * (name == key): one for name, one in value.items()}
            if key not in BY_NAME:
                yield from (value | {key: wrong} for wrong in with_a_typo(item))


@pytest.mark.skipif(not TOOL_PATHS.is_dir(), reason="CLEARWAY_DATA has no tool paths")
def test_the_shared_tool_paths_and_their_results_are_valid():
    runner = cw.SceneRunner(folder=TOOL_PATHS)
    followed = 0
    for line in (TOOL_PATHS / "problems.jsonl").read_text("utf-8").splitlines():
        scene = json.loads(line)
        SCENE.validate(scene)
        document = runner.plan(scene, timeout=PATIENCE).to_dict()
        RESULT.validate(shortened(document))
        followed += "follow_times" in document
    assert followed > 0


def test_a_scene_with_every_step_is_valid_but_with_no_typo():
    scene = cell_scene()
    SCENE.validate(scene)
    parts = [{"zone": wrong, "task": [{"wait": 1}]} for wrong in with_a_typo(scene["zone"])]
    parts += [{"task": [wrong]} for step in scene["task"] for wrong in with_a_typo(step)]
    assert len(parts) > 70
    assert [part for part in parts if SCENE.is_valid(scene | part)] == []


def test_its_result_is_valid_but_with_no_typo():
    document = shortened(cw.plan(cell_scene()).to_dict())
    RESULT.validate(document)
    keys = {key for segment in document["segments"] for key in segment}
    assert {"add", "relocate", "remove", "wait", "from", "duration"} <= keys
    typos = [wrong for segment in document["segments"] for wrong in with_a_typo(segment)]
    assert [wrong for wrong in typos if RESULT.is_valid({"version": 1, "status": "success", "segments": [wrong]})] == []


def test_the_result_schema_lists_every_status():
    assert RESULT.schema["properties"]["status"]["examples"] == list(cw.Status)


POSE = {"link": "tool", "pose": {}}
PICK = {"object": "part", "link": "tool", "grasps": {}}


@pytest.mark.parametrize(
    "step",
    [
        {"move": {"link": "tool", "follow": [{}]}},
        {"move": POSE | {"follow": {"file": "seam.csv"}}},
        {"move": POSE | {"relative": True}},
        {"move": POSE | {"pose": {"via": [0, 0, 0]}}},
        {"move": POSE, "constraints": [{"link": "tool"}]},
        {"move": POSE, "constraints": [{"link": "tool", "max_speed": 1, "max_angle": 1}]},
        {"pick": PICK | {"grasps": []}},
        {"pick": PICK | {"approach": {"xyz": [0, 0, 1]}}},
        {"pick": PICK, "stop": True},
        {"wait": -1},
        {"wait": 1, "duration": 1},
        {"add": {"name": "part", "points": {"file": "sensed.ply"}}},
        {"relocate": {"object": "part"}},
    ],
    ids=json.dumps,
)
def test_the_schema_refuses_a_step_that_the_reader_does(step):
    scene = cell_scene() | {"task": [step]}
    assert not SCENE.is_valid(scene)
    with pytest.raises(cw.InputError, match=r"task\[0\]"):
        cw.SceneRunner().set_up(scene)
