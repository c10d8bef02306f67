"""The schemas on tool paths, every kind of step, maps of reach and stored files. tests/docs has the examples."""

import json
import os
import threading
from pathlib import Path

import clearway as cw
import jsonschema
import pytest
from python_support import EXAMPLES, PATIENCE, PROGRAM, ROOT, cell_scene, run

SCENE, RESULT, REACH = (
    jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text("utf-8")))
    for kind in ("scene", "result", "reach")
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


def reach(*options):
    """The command's map, which must be valid."""
    document = json.loads(run(PROGRAM, "reach", EXAMPLES / "shelf.json", *options).stdout)
    REACH.validate(document)
    return document


@pytest.fixture(scope="module")
def reach_map():
    return reach("--step", 0.7)


def test_maps_of_reach_are_valid_with_each_option(reach_map):
    assert all(any(place[key] for place in reach_map["places"]) for key in ("reached", "blocked"))
    assert reach("--region", "9,9,9,9,9,9")["places"] == []
    one_place = ["--link", "tool", "--axis", "0,0,2", "--region", "0,0.5,0.5,0,0.5,0.5", "--seed", 3]
    for count in (1, 32):
        (place,) = reach(*one_place, *["--toward", "0,0,-1"] * count)["places"]
        assert place["reached"] == list(range(count))


def test_a_cancelled_map_with_warnings_and_no_name_is_valid():
    scene = json.loads((EXAMPLES / "shelf.json").read_text("utf-8"))
    del scene["name"], scene["limits"]
    cancel = threading.Event()
    cancel.set()
    document = cw.map_reach(scene, folder=EXAMPLES, cancel=cancel).to_dict()
    REACH.validate(document)
    assert document["status"] == "cancelled"
    assert REACH.schema["properties"].keys() - document.keys() == {"name"}


def test_a_map_of_reach_is_refused_with_a_wrong_or_missing_key(reach_map):
    place = reach_map["places"][0]
    document = reach_map | {"places": [place]}
    REACH.validate(document)

    def without_a_key(one):
        return [{name: one[name] for name in one if name != key} for key in one if key != "name"]

    changes = [
        {"version": 2},
        {"status": "timeout"},
        {"status": "cancelled"},
        {"axis": [0, 1]},
        {"directions": []},
        {"directions": [[0, 0, 1]] * 33},
        {"step": 0},
    ]
    places = [place | {"reached": indices} for indices in ([-1], [32], [0.5], [0, 0], [True], 1)]
    places += [place | {"reached": [], "blocked": []}, place | {"xyz": [0, 0, "0"]}, place | {"q": []}]
    changes += [{"places": [one]} for one in places + without_a_key(place)]
    wrong = [*with_a_typo(document), *without_a_key(document), *(document | change for change in changes)]
    assert [one for one in wrong if REACH.is_valid(one)] == []


@pytest.mark.parametrize("scene", sorted(ROOT.glob("tests/compat/v*/*.scene.json")), ids=lambda path: path.name)
def test_stored_scenes_and_results_are_still_valid_and_proved(scene):
    result = scene.with_name(scene.name.replace(".scene", ".result"))
    SCENE.validate(json.loads(scene.read_text("utf-8")))
    RESULT.validate(shortened(json.loads(result.read_text("utf-8"))))
    assert json.loads(run(PROGRAM, "check", scene, result, "--timeout", PATIENCE).stdout)["status"] == "success"
