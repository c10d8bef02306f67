import csv
import io

import numpy as np
import pytest
from export_support import EXAMPLES, FIELDS, ROOT, delivery, errand, motions, plan, run, save, state_at, trajectory


def table(file, *options):
    text = run("export", file, "--format", "csv", *options).stdout.decode()
    return list(csv.reader(io.StringIO(text, newline=""), strict=True))


def test_rows_are_the_points_exactly(tmp_path):
    file, result = plan(EXAMPLES / "shelf.json", tmp_path)
    headings, *rows = table(file)
    names = result["joint_names"]
    assert headings == ["time", *(name + suffix for name in names for suffix in ("", ".velocity", ".acceleration"))]
    assert [[float(cell) for cell in row] for row in rows] == [
        [point["time_from_start"], *(point[field][j] for j in range(len(names)) for field in FIELDS)]
        for point in result["points"]
    ]


@pytest.mark.parametrize("rate", [0.1, 62.5, 333])
def test_a_fixed_rate_follows_the_curve_and_ends_at_the_goal(tmp_path, rate):
    file, result = plan(EXAMPLES / "shelf.json", tmp_path)
    rows = np.array(table(file, "--rate", rate)[1:], dtype=float)
    assert rows[:, 0].tolist() == [tick / rate for tick in range(len(rows))]
    assert rows[-2, 0] < result["stats"]["duration"] <= rows[-1, 0] + 1e-9
    for time, *values in rows[:: 1 + len(rows) // 50]:
        np.testing.assert_allclose(np.reshape(values, (-1, 3)).T, state_at(result, time), atol=1e-7, rtol=0)
    assert rows[-1, 1:].reshape(-1, 3).T.tolist() == [result["points"][-1][field] for field in FIELDS]


def test_an_end_that_is_on_a_tick_adds_no_row(tmp_path):
    file = save(tmp_path / "t.json", trajectory(["a"], (0, 0), (0.07, 1)))  # 0.07 * 100 is above 7.
    assert [row[0] for row in table(file, "--rate", 100)[-2:]] == ["0.06", "0.07"]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    guarded = ["=1+1", "+a", "-a", "@SUM(A1)", "\t=a", " =a", "\uff1da", "007", "1e5", "3/4", "True", "'a"]
    plain = ["a,b", 'say "a"', "a\n=b", "a;=b", "épaule", "2nd", "e1"]
    names = guarded + plain
    file = save(tmp_path / "t.json", trajectory(names, (0, *[-1] * len(names))))
    headings, row = table(file)
    assert headings[1::3] == ["'" + name for name in guarded] + plain
    assert headings[2] == "'=1+1.velocity"
    assert row[1::3] == ["-1.0"] * len(names)
    assert "joint '=1+1' begins with an apostrophe" in run("export", file, "--format", "csv").stderr


def test_headings_that_clash_get_a_warning(tmp_path):
    file = save(tmp_path / "t.json", trajectory(["time"], (0, 0)))
    assert "two columns are named 'time'" in run("export", file, "--format", "csv").stderr


@pytest.mark.parametrize("options", [(), ("--rate", 30)])
def test_a_task_is_one_table_with_its_events_at_rest(tmp_path, options):
    file, _ = plan(errand(tmp_path), tmp_path)
    headings, *rows = table(file, *options)
    assert headings[1::3] == ["x", "grip", "event"]
    assert [row[1:] for row in rows if row[7]] == [
        ["0.5", "0.0", "0.0", "0.0", "0.0", "0.0", "set grip = 0.25"],
        ["0.5", "0.0", "0.0", "0.25", "0.0", "0.0", "attach parcel to cart"],
        ["1.0", "0.0", "0.0", "0.25", "0.0", "0.0", "detach parcel"],
    ]
    steps = np.diff([float(row[0]) for row in rows])
    assert steps.min() > 0
    if options:
        np.testing.assert_allclose(steps, 1 / 30)
    assert rows[-1][1:4] == ["0.0"] * 3


@pytest.mark.parametrize("options", [(), ("--rate", 20)])
def test_sets_and_waits_take_their_time(tmp_path, options):
    file, result = plan(delivery(tmp_path), tmp_path)
    rows = table(file, *options)[1:]
    assert [(float(row[0]), row[7]) for row in rows if row[7]] == [
        (0, "wait 0.5 s"),
        (0.5, "add crate; set grip = 0.25"),
        (1.5, "relocate crate; wait 0.25 s"),
        (1.75, "remove crate; wait 0.25 s"),
        (2, "add crate"),
    ]
    time, x, grip = np.array([row[:7] for row in rows], dtype=float)[:, [0, 1, 4]].T
    u = np.clip(time - 0.5, 0, 1)
    np.testing.assert_allclose(grip, 0.25 * (10 * u**3 - 15 * u**4 + 6 * u**5), atol=1e-12)
    assert not x[time <= 2].any()
    assert time[-1] - result["stats"]["duration"] == pytest.approx(0, abs=0.05 if options else 1e-9)


def test_a_set_from_an_earlier_release_takes_no_time_and_has_no_column():
    headings, *rows = table(ROOT / "tests/compat/v1/task.result.json")
    assert headings[1::3] == ["shoulder", "elbow", "lift", "twist", "event"]
    assert [(row[0], row[-1]) for row in rows if row[-1]] == [
        ("1.45278", "attach part to cup; set catch = 0.0"),
        ("2.852892", "detach part"),
    ]
    assert rows[-1][0] == "3.2307"


def test_one_motion_of_a_task_begins_at_time_zero(tmp_path):
    file, result = plan(errand(tmp_path), tmp_path)
    rows = np.array(table(file, "--motion", 1)[1:], dtype=float)
    assert rows[:, :2].tolist() == [[p["time_from_start"], *p["positions"]] for p in motions(result)[1]["points"]]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--format", "xls"), "unknown format 'xls'"),
        ((), "give --format"),
        (("--format", "csv", "--rate", "0"), "must be from 0.001"),
        (("--format", "csv", "--rate", "nan"), "not a finite number"),
        (("--format", "csv", "--rate", "1e6"), "lower the rate"),
        (("--format", "ros2", "--rate", "100"), "own points"),
        (("--format", "csv", "--motion", "1"), "there is no motion 1"),
        (("--format", "csv", "--scene", EXAMPLES / "shelf.json"), "only mcap"),
        (("--format", "mcap", "--scene", EXAMPLES / "shelf.json"), "joint 'elbw', which is not one of this robot's"),
    ],
)
def test_bad_options_are_explained_and_leave_the_output_alone(tmp_path, options, complaint):
    file = save(tmp_path / "t.json", trajectory(["elbw"], (0, 0), (100, 1)))
    output = tmp_path / "out"
    output.write_text("before")
    assert complaint in run("export", file, *options, "-o", output, status=2).stderr
    assert output.read_text() == "before"


@pytest.mark.parametrize(("name", "start"), [("a.csv", b"time,"), ("a.yaml", b"trajectory:"), ("a.mcap", b"\x89MCAP")])
def test_the_format_follows_the_extension(tmp_path, name, start):
    run("export", save(tmp_path / "t.json", trajectory(["a"], (0, 0))), "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
