"""A motion that goes on through its gripper's events, as each export has it."""

import csv
import io

import numpy as np
import pytest
import yaml
from export_support import EXAMPLES, Page, motions, plan, run, state_at

BELT = EXAMPLES / "belt.json"


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    return plan(BELT, tmp_path_factory.mktemp("belt"))


@pytest.mark.parametrize("rate", [100, 333])
def test_samples_keep_the_arm_s_pace_through_the_events(planned, rate):
    file, result = planned
    pick = motions(result)[0]
    close, attach = (one for one in result["segments"] if "time" in one)
    text = run("export", file, "--format", "csv", "--rate", rate).stdout.decode()
    rows = [row for row in csv.DictReader(io.StringIO(text)) if float(row["time"]) < attach["time"] + 0.3]
    assert [float(row["time"]) for row in rows] == [tick / rate for tick in range(len(rows))]
    for row in rows[::3]:
        time = float(row["time"])
        np.testing.assert_allclose([float(row[n]) for n in pick["joint_names"]], state_at(pick, time)[0], atol=1e-8)
        u = np.clip((time - close["time"]) / close["duration"], 0, 1)
        assert float(row["grip"]) == pytest.approx(
            close["reached"]["grip"] * (10 - 15 * u + 6 * u * u) * u**3, abs=1e-9
        )
    (said,) = (float(row["time"]) for row in rows if "attach" in row["event"])
    assert 0 <= said - attach["time"] < 1 / rate


def test_a_ros2_goal_is_the_whole_motion(planned):
    file, result = planned
    goal = yaml.safe_load(run("export", file, "--format", "ros2", "--motion", 0).stdout)
    assert [point["positions"] for point in goal["trajectory"]["points"]] == [
        point["positions"] for point in motions(result)[0]["points"]
    ]


def test_the_page_moves_a_carton_until_it_is_taken(planned):
    file, result = planned
    data = Page(BELT, file).data
    carton = [body["name"] for body in data["bodies"]].index("carton")
    taken = next(one["time"] for one in result["segments"] if "attach" in one)
    for stage in data["arms"][0]["stages"]:
        (placement,) = (one for one in stage["placements"] if one["body"] == carton)
        assert ("motion" in placement) == (stage["start"] < taken - 1e-6)
    assert not any(gap["contacts"] for gap in data["arms"][0]["gaps"])
