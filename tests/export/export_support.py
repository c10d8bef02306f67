"""Runs the program, and makes the scenes and trajectories that the tests of `export` and `view` share."""

import json
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "scenes/examples"
PROGRAM = Path(os.environ.get("CLEARWAY_PROGRAM", ROOT / "build/clearway")).resolve()
FIELDS = ("positions", "velocities", "accelerations")


def run(*arguments, status=0):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, check=False, timeout=300)
    done.stderr = done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


class Page(HTMLParser):
    def __init__(self, *arguments):
        super().__init__()
        done = run("view", *arguments)
        self.stderr = done.stderr
        self.in_data = False
        self.feed(done.stdout.decode())

    def handle_starttag(self, tag, attrs):
        self.in_data = ("id", "data") in attrs

    def handle_endtag(self, tag):
        self.in_data = False

    def handle_data(self, data):
        if self.in_data:
            self.data = json.loads(data)
            self.arm = self.data["arms"][0]

    def visuals(self, name):
        return next(link["visuals"] for link in self.arm["links"] if link["name"] == name)

    def least(self, kind):
        """The nearest pair of a kind in any sample, with that sample's time."""
        pairs = [gap[kind] | {"time": gap["time"]} for arm in self.data["arms"] for gap in arm["gaps"] if kind in gap]
        return min(pairs, key=lambda pair: pair["distance"])

    def contacts_at_fault(self):
        fault = self.data["fault"]
        [gap] = [gap for gap in self.data["arms"][fault["arm"]]["gaps"] if gap["time"] == fault["time"]]
        return gap["contacts"]

    def pairs_at_fault(self):
        return [(pair["first"], pair["second"]) for pair in self.contacts_at_fault()]


def save(path, document):
    path.write_text(json.dumps(document), "utf-8")
    return path


def plan(scene, folder):
    """The result's file and its contents."""
    file = folder / "result.json"
    run("plan", scene, "--timeout", 120, "-o", file)
    return file, json.loads(file.read_text("utf-8"))


def motions(result):
    return [segment for segment in result.get("segments", [result]) if "points" in segment]


def starts(result):
    """When each segment of a task begins."""
    spans = [
        one["points"][-1]["time_from_start"] if "points" in one else one.get("wait", one.get("duration", 0))
        for one in result["segments"]
    ]
    return np.cumsum([0, *spans[:-1]]).tolist()


def trajectory(names, *knots):
    """At rest at each knot, which is a time and then a position for each joint."""
    rest = [0.0] * len(names)
    points = [{"time_from_start": t, "positions": q, "velocities": rest, "accelerations": rest} for t, *q in knots]
    return {"joint_names": names, "points": points}


def state_at(motion, time):
    """Rows of positions, velocities and accelerations, from solving for the quintic's coefficients."""
    points = motion["points"]
    if time >= points[-1]["time_from_start"]:
        return np.array([points[-1][field] for field in FIELDS])
    index = max(i for i, point in enumerate(points) if point["time_from_start"] <= time)
    before, after = points[index : index + 2]
    span = after["time_from_start"] - before["time_from_start"]

    def basis(u):
        return np.array([[np.polynomial.Polynomial.basis(k).deriv(d)(u) for k in range(6)] for d in range(3)])

    scale = span ** np.arange(3)[:, None]
    ends = [np.array([point[field] for field in FIELDS]) * scale for point in (before, after)]
    coefficients = np.linalg.solve(np.vstack([basis(0), basis(1)]), np.vstack(ends))
    return basis((time - before["time_from_start"]) / span) @ coefficients / scale


def link_poses(model, values):
    joints = ",".join(f"{name}={float(value)!r}" for name, value in values.items())
    return json.loads(run("fk", model, "--joints", joints, "--json").stdout)["poses"]


def box(name, size, *xyz):
    return {"name": name, "box": {"size": size}, "pose": {"xyz": xyz}}


def slider(folder, visual='<geometry><box size="0.1 0.1 0.1"/></geometry>', joint="x", link="cart", **scene):
    """A scene in which a 10 cm cube slides along x from 0 to 1, and has a finger that slides along z."""
    limit = '<limit lower="-2" upper="2" velocity="1" effort="10"/>'
    (folder / "slider.urdf").write_text(
        f"""<robot name="slider">
          <link name="rail"/>
          <link name={quoteattr(link)}>
            <visual>{visual}</visual>
            <collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision>
          </link>
          <link name="finger"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
          <joint name={quoteattr(joint)} type="prismatic">
            <parent link="rail"/><child link={quoteattr(link)}/><axis xyz="1 0 0"/>{limit}
          </joint>
          <joint name="grip" type="prismatic">
            <parent link={quoteattr(link)}/><child link="finger"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>{limit}
          </joint>
        </robot>""",
        "utf-8",
    )
    defaults = {
        "robot": {"model": "slider.urdf"},
        "group": [joint],
        "limits": {"acceleration": 2, "jerk": 50},
        "start": {joint: 0, "grip": 0},
    } | ({} if "task" in scene else {"goal": {"joints": {joint: 1}}})
    return save(folder / "scene.json", defaults | scene)


def ball(name, x, y=0.0, z=0.0, radius=0.1):
    return {"name": name, "sphere": {"radius": radius}, "pose": {"xyz": [x, y, z]}}


def errand(folder, last=0.0, obstacles=()):
    """The slider takes a parcel from beside x = 0.5 to beside x = 1, and goes on to `last`."""
    task = [
        {"move": {"joints": {"x": 0.5}}},
        {"set": {"grip": 0.25}},
        {"attach": {"object": "parcel", "link": "cart"}},
        {"move": {"joints": {"x": 1}}},
        {"detach": {"object": "parcel"}},
        {"move": {"joints": {"x": last}}},
    ]
    return slider(folder, task=task, obstacles=[ball("parcel", 0.5, 0.2, radius=0.12), *obstacles])


def clamp(folder):
    """The finger is told to go to 0.3, and meets a parcel at 0.14. The slider then carries that to x = 1."""
    task = [
        {"set": {"grip": 0.3}},
        {"attach": {"object": "parcel", "link": "cart", "touch_links": ["finger"]}},
        {"move": {"joints": {"x": 1}}},
    ]
    return slider(folder, task=task, obstacles=[ball("parcel", 0, 0, 0.3, radius=0.05)])


def delivery(folder):
    """A crate comes, moves and goes while the slider waits and raises its finger. It then passes a larger one."""
    task = [
        {"wait": 0.5},
        {"add": ball("crate", 1, 0.5)},
        {"set": {"grip": 0.25}, "duration": 1},
        {"relocate": {"object": "crate", "pose": {"xyz": [0, 0.5, 0]}}},
        {"wait": 0.25},
        {"remove": {"object": "crate"}},
        {"wait": 0.25},
        {"add": ball("crate", 1, 0.3, radius=0.2)},
        {"move": {"joints": {"x": 1.5}}},
    ]
    return slider(folder, task=task, margins=[{"for": "crate", "margin": 0.01}])


def engraver(folder):
    """A fixed nib draws a line in the frame of the cart, which goes from x = 0.2 to 0.7 for it."""
    follow = [{"xyz": [0.3, 0.3, 0]}, {"xyz": [-0.2, 0.3, 0]}]
    goal = {"link": "nib", "frame": "cart", "follow": follow, "speed": 0.2, "min_speed": 0.1}
    return slider(folder, goal=goal, obstacles=[ball("nib", 0.5, 0.3, radius=0.002)])


def convoy(folder, rear=None, front=None, **scene):
    """Two sliders on one line, as arms, with 20 cm between their carts. Each is to go 1 m."""
    one = json.loads(slider(folder).read_text("utf-8"))
    ahead = {"robot": one["robot"] | {"pose": {"xyz": [0.3, 0, 0]}}}
    arms = [one | {"name": "rear"} | (rear or {}), one | ahead | {"name": "front"} | (front or {})]
    for arm in arms:
        if "task" in arm:
            del arm["goal"]
    return save(folder / "scene.json", {"arms": arms} | scene)


def in_step(folder):
    """A result for `convoy` in which each goes 1 m in 4 s."""
    arms = [{"name": name} | trajectory(["x"], (0, 0), (4, 1)) for name in ("rear", "front")]
    return save(folder / "arms.json", {"arms": arms})
