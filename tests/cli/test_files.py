"""No command writes over an input or survives an interrupt, and no body is taken to be in the wrong unit."""

import itertools
import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CLEARWAY_PROGRAM", ROOT / "build/clearway")).resolve()
GANTRY = (ROOT / "tests/cases/gantry.urdf").read_text("utf-8")
SCENE = {
    "robot": {"model": "gantry.urdf"},
    "limits": {"acceleration": 4, "jerk": 100},
    "start": {"slide_x": -0.5, "slide_y": 0},
    "goal": {"joints": {"slide_x": 0.5, "slide_y": 0}},
}


def run(folder, *words):
    return subprocess.run([PROGRAM, *words], cwd=folder, capture_output=True, text=True, check=False, timeout=120)


def write(folder, files):
    for name, content in files.items():
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def box(low, high):
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in itertools.product(*zip(low, high, strict=True)))
    return corners + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


def world(mesh):
    collision = f'<collision name="c"><geometry><mesh>{mesh}</mesh></geometry></collision>'
    return f'<sdf version="1.6"><model name="m"><static>true</static><link name="l">{collision}</link></model></sdf>'


CELL = {
    "scene.json": SCENE
    | {
        "robot": {"model": "robot.xacro", "srdf": "robot.srdf", "joint_limits": "limits.yaml"},
        "obstacles": [
            {"name": "sheet", "mesh": {"file": "sheet.gltf"}},
            {"name": "seen", "points": {"file": "seen.xyz", "radius": 0.01}},
            {"name": "lab", "world": {"file": "lab.sdf"}},
        ],
    },
    "robot.xacro": '<robot name="gantry" xmlns:xacro="x">'
    '<xacro:property name="p" value="${xacro.load_yaml(\'p.yaml\')}"/>'
    "<xacro:include filename=\"${p['part']}\"/></robot>",
    "p.yaml": "part: gantry.urdf\n",
    "gantry.urdf": GANTRY.replace('<sphere radius="0.002"/>', '<mesh filename="tool.obj"/>').replace(
        "<collision>", '<visual><geometry><mesh filename="cover.obj"/></geometry></visual><collision>'
    ),
    "tool.obj": "mtllib tool.mtl\n" + box((0, 0, 0), (0.01, 0.01, 0.01)),
    "tool.mtl": "newmtl steel\n",
    "cover.obj": box((0, 0, 0), (0.01, 0.01, 0.01)),
    "robot.srdf": '<robot name="gantry"/>',
    "limits.yaml": "joint_limits: {slide_x: {has_velocity_limits: true, max_velocity: 1}}\n",
    "sheet.gltf": {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "sheet.bin", "byteLength": 36}],
    },
    "sheet.bin": struct.pack("<9f", 0, 0, 1, 1, 0, 1, 0, 1, 1),
    "seen.xyz": "0 0 2\n",
    "lab.sdf": world("<uri>bench.obj</uri>"),
    "bench.obj": box((0, 0, -2), (1, 1, -1)),
}


@pytest.mark.parametrize("command", ["plan", "bench", "view", "check move.json", "retime move.json"])
def test_no_file_of_a_scene_is_written_over(tmp_path, command):
    write(tmp_path, CELL)
    assert run(tmp_path, "plan", "scene.json", "-o", "move.json").returncode == 0
    name, *more = command.split()
    before = contents(tmp_path)
    for file in [*CELL, *more]:
        done = run(tmp_path, name, "scene.json", *more, "-o", file)
        assert (done.returncode, f"cannot write {file}" in done.stderr) == (2, True), file
        assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["fk", "inspect", "expand", "srdf"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_include_is_written_over_through_a_link(tmp_path, command, link):
    write(tmp_path, CELL)
    link(tmp_path / "gantry.urdf", tmp_path / "alias")
    before = contents(tmp_path)
    done = run(tmp_path, command, "robot.xacro", "-o", "alias")
    assert done.returncode == 2
    assert "alias" in done.stderr
    assert "gantry.urdf" in done.stderr
    assert contents(tmp_path) == before


def interrupt(folder, words, number, wait):
    """Sends a signal once `wait` has returned, and checks that the program ends with no trace."""
    before = contents(folder)
    with subprocess.Popen(
        [PROGRAM, *words, "-o", "old"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        try:
            wait(process)
            process.send_signal(number)
            assert b"cancelled" in process.communicate(timeout=30)[1]
            assert process.returncode == 1
        finally:
            process.kill()
    assert contents(folder) == before


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("command", ["plan", "ik", "bench", "view", "fk", "inspect", "expand", "srdf"])
def test_an_interrupt_while_reading_ends_any_command(tmp_path, command, number):
    write(tmp_path, {"old": "old"})
    os.mkfifo(tmp_path / "input")
    writers = []
    interrupt(tmp_path, [command, "input"], number, lambda _: writers.append(os.open(tmp_path / "input", os.O_WRONLY)))
    os.close(writers[0])


@pytest.mark.parametrize("number", SIGNALS)
def test_an_interrupt_removes_results_that_are_half_written(tmp_path, number):
    os.mkfifo(tmp_path / "stuck.urdf")
    lines = [json.dumps(scene) for scene in (SCENE, SCENE | {"robot": {"model": "stuck.urdf"}})]
    write(tmp_path, {"old": "old", "gantry.urdf": GANTRY, "all.jsonl": "\n".join(lines)})
    interrupt(tmp_path, ["bench", "all.jsonl"], number, lambda _: wait_until(lambda: any(tmp_path.glob(".clearway*"))))


@pytest.mark.parametrize("command", ["plan", "view"])
def test_an_interrupt_discards_a_motion_that_is_being_refined(tmp_path, command):
    def has_worked(process):
        ticks = Path(f"/proc/{process.pid}/stat").read_text("ascii").rpartition(")")[2].split()[11]
        return int(ticks) > 0.5 * os.sysconf("SC_CLK_TCK")

    wall = {"name": "wall", "box": {"size": [0.1, 1.6, 0.3]}}
    write(tmp_path, {"old": "old", "gantry.urdf": GANTRY, "scene.json": SCENE | {"obstacles": [wall]}})
    words = [command, "scene.json", "--refine", "100"]
    interrupt(tmp_path, words, signal.SIGINT, lambda process: wait_until(lambda: has_worked(process)))


def plan_with_part(folder, use, scale):
    """The file part.obj is used as one kind of body."""
    mesh = {"file": "part.obj"} | ({"scale": scale} if scale else {})
    scales = f"{scale} {scale} {scale}"
    urdf_mesh = '<mesh filename="part.obj"' + (f' scale="{scales}"/>' if scale else "/>")
    bodies = {
        "obstacle": {"obstacles": [{"name": "part", "mesh": mesh}]},
        "attached": {"attached": [{"name": "part", "link": "tool", "mesh": mesh}]},
        "world": {"obstacles": [{"name": "lab", "world": {"file": "lab.sdf"}}]},
        "link": {},
    }
    files = {
        "gantry.urdf": GANTRY.replace('<sphere radius="0.002"/>', urdf_mesh) if use == "link" else GANTRY,
        "lab.sdf": world("<uri>part.obj</uri>" + (f"<scale>{scales}</scale>" if scale else "")),
        "scene.json": SCENE | bodies[use],
    }
    write(folder, files)
    return run(folder, "plan", "scene.json")


@pytest.mark.parametrize("use", ["obstacle", "attached", "world", "link"])
@pytest.mark.parametrize("size", [(60, 60, 600), (20, 20, 20), (8, 8, 30)])
def test_a_mesh_in_millimetres_is_refused_until_it_has_a_scale(tmp_path, use, size):
    write(tmp_path, {"part.obj": box((300, 300, 0), (300 + size[0], 300 + size[1], size[2]))})
    done = plan_with_part(tmp_path, use, None)
    assert done.returncode == 2
    assert all(word in done.stderr for word in ("part.obj", "millimetres", "scale"))
    assert plan_with_part(tmp_path, use, 0.001).returncode == 0
    assert plan_with_part(tmp_path, use, 1.000001 if use == "link" else 1).returncode == 0


@pytest.mark.parametrize("use", ["obstacle", "world"])
def test_a_wide_floor_is_in_metres(tmp_path, use):
    write(tmp_path, {"part.obj": box((-50, -50, -0.4), (50, 50, -0.1))})
    assert plan_with_part(tmp_path, use, None).returncode == 0


def test_a_mesh_in_metres_is_not_scaled_away(tmp_path):
    write(tmp_path, {"part.obj": box((0, 0, 0), (1, 1, 1))})
    done = plan_with_part(tmp_path, "obstacle", 0.001)
    assert done.returncode == 2
    assert "remove the scale" in done.stderr
