"""Which pairs of an MJCF model are checked, and which are made to touch."""

import clearway as cw
import pytest
from mujoco_support import BOOM, LIMITS, simulate, touching, write
from python_support import EXAMPLES, PATIENCE


@pytest.mark.parametrize(
    ("sunk", "shut", "more", "pairs"),
    [
        (0, 0, "", []),
        (0.002, 0, "", []),
        (0.002, 0, '<geom pos=".012 .012 0" size=".004 .004 .01"/>', ["base palm"]),  # It is met at some angles.
        (0.035, 0, "", ["base palm"]),
        (0, -0.001, "", ["left right"]),
    ],
)
def test_a_bearing_and_shut_jaws_are_free_unless_more_than_that_overlaps(sunk, shut, more, pairs):
    sim = simulate(f"""<default><geom type="box" size=".01 .01 .01"/></default>
        <worldbody><body name="base"><geom size=".01 .01 .03" pos="0 0 -.02"/>{more}
          <body name="palm" pos="0 0 {0.04 - sunk}"><joint name="turn"/><geom size=".01 .01 .03"/>
            <body name="left" pos=".01 0 .05"><joint name="l" type="slide" axis="1 0 0" range="{shut} .04"/>
              <geom/></body>
            <body name="right" pos="-.01 0 .05">
              <joint name="r" type="slide" axis="-1 0 0" range="{shut} .04"/><geom/></body>
        </body></body></worldbody>
        <equality><joint joint1="r" joint2="l"/></equality><actuator><motor joint="l"/></actuator>""")
    assert touching(sim.robot, sim.world, [0.3, shut]) == pairs


@pytest.mark.parametrize("source", ["file", "live"])
@pytest.mark.parametrize("kind", ['type="capsule" size=".05 .05"', 'type="mesh" mesh="spike"'])
@pytest.mark.parametrize(
    ("axis", "place", "pairs"), [("0 0 1", 0, []), ("0 0 1", 0.2, ["floor turret"]), ("0 1 0", 0, ["floor turret"])]
)
def test_a_link_may_be_sunk_into_the_floor_only_where_it_turns_on_the_spot(source, kind, axis, place, pairs, tmp_path):
    body = f"""<asset><mesh name="spike" vertex="0 0 -.1  .1 0 0  -.1 .1 0  -.1 -.1 0"/></asset>
        <worldbody><geom name="floor" type="plane" size="0 0 1"/><body name="turret" pos="0 0 .08">
          <joint name="turn" axis="{axis}"/><geom {kind} pos="{place} 0 0"/></body></worldbody>
        <actuator><motor joint="turn"/></actuator>"""
    sim = simulate(body)
    robot, world = (sim.robot, sim.world) if source == "live" else (cw.load_robot(write(tmp_path, body)), cw.World())
    assert touching(robot, world, [0.1]) == pairs
    assert any("drawn to touch" in warning for warning in robot.warnings) == (not pairs)


@pytest.mark.parametrize("source", ["file", "live"])
@pytest.mark.parametrize(
    ("reach", "motor", "pairs"), [(0.05, "", []), (0.05, '<motor joint="b"/>', ["a b"]), (0.03, "", ["a b"])]
)
def test_the_bars_of_an_open_linkage_may_overlap_only_if_they_are_drawn_so(source, reach, motor, pairs, tmp_path):
    body = f"""<default><joint axis="0 1 0"/><geom type="capsule" size=".005"/></default>
        <worldbody><body name="palm">
          <body name="a"><joint name="a"/><geom fromto="0 0 0 {reach} 0 .05"/></body>
          <body name="b" pos=".05 0 0"><joint name="b"/><geom fromto="0 0 0 0 0 .05"/></body>
        </body></worldbody><actuator><motor joint="a"/>{motor}</actuator>"""
    robot = simulate(body).robot if source == "live" else cw.load_robot(write(tmp_path, body))
    assert touching(robot, cw.World(), [0.2, -0.4]) == pairs


def test_all_bars_of_an_open_linkage_may_overlap_if_two_are_drawn_so():
    sim = simulate("""<default><joint axis="0 1 0"/><geom type="capsule" size=".005"/></default>
        <worldbody><body name="palm">
          <body name="a"><joint name="a"/><geom fromto="0 0 0 0 0 .05"/>
            <body name="tip" pos="0 0 .05"><joint name="tip"/><geom fromto="0 0 0 .03 0 0"/></body></body>
          <body name="b" pos=".03 0 0"><joint name="b"/><geom fromto="0 0 0 0 0 .05"/></body>
        </body></worldbody><actuator><motor joint="a"/></actuator>""")
    assert touching(sim.robot, sim.world, [0, 0, -0.8]) == []


def test_an_srdf_adds_to_the_pairs_that_mujoco_filters(tmp_path):
    (tmp_path / "arm.srdf").write_text('<robot name="arm"><disable_collisions link1="base" link2="palm"/></robot>')
    robot = cw.load_robot(EXAMPLES / "mjcf/arm.xml", srdf=tmp_path / "arm.srdf")
    assert {("base", "palm"), ("turret", "upper_arm")} <= set(cw.CollisionModel(cw.JointGroup(robot)).disabled_pairs)
    assert robot.state_names == ["home"]


@pytest.mark.parametrize(("angle", "pairs"), [(0.2, []), (0.205, []), (0.25, ["left right"])])
def test_hinged_fingers_may_shut_on_each_other(angle, pairs):
    sim = simulate("""<default><geom size=".01" pos="0 0 .05"/><joint range="0 .4"/></default>
        <worldbody><body name="palm">
          <body name="left" pos=".02 0 0"><joint name="l" axis="0 -1 0"/><geom/></body>
          <body name="right" pos="-.02 0 0"><joint name="r" axis="0 1 0"/><geom/></body></body></worldbody>
        <equality><joint joint1="r" joint2="l"/></equality><actuator><motor joint="l"/></actuator>""")
    assert touching(sim.robot, sim.world, [angle]) == pairs


@pytest.mark.parametrize(("gap", "free"), [(0.0001, True), (-0.001, False)])
def test_beads_on_the_tips_of_held_fingers_may_meet(gap, free):
    finger = """<body name="{0}" pos="{1} 0 .05"><joint name="{0}" type="slide" axis="{1} 0 0" range="-.01 .04"/>
        <geom type="box" size=".01 .01 .01"/><geom size=".0006" pos="{2} 0 0"/></body>"""
    sim = simulate(f"""<worldbody><body name="palm"><joint name="turn"/><geom size=".01"/>
        {finger.format("left", 0.01, -0.01)}{finger.format("right", -0.01, 0.01)}</body></worldbody>
        <equality><joint joint1="right" joint2="left"/></equality><actuator><motor joint="left"/></actuator>""")
    planner = cw.Planner(sim.group("palm", held={"left": gap}, **LIMITS))
    assert bool(planner.plan(sim.world, [0], cw.JointGoal([1]), timeout=PATIENCE)) == free


def test_a_body_with_only_visuals_meets_what_is_outside_its_file(tmp_path):
    post = '<geom size=".05" pos=".3 0 0"/>'
    file = write(tmp_path, BOOM.format(scenery=post, geom='contype="0" conaffinity="0"'))
    world = cw.World([cw.Obstacle("post", cw.Sphere(0.05), cw.make_pose([0.3, 0, 0]))])
    assert touching(cw.load_robot(file), world, [0]) == ["boom post"]
    assert "nothing in the model is checked" in " ".join(cw.load_robot(file).warnings)
    assert touching(cw.load_robot(file, waived_links=["boom"]), world, [0]) == []


@pytest.mark.parametrize(
    "scenery",
    [
        "<geom {}/>",
        "<body><geom {}/></body>",
        '<body><geom {}/><body><joint/><geom size=".01" pos="2 0 0"/></body></body>',
    ],
)
def test_the_surroundings_in_a_robots_file_are_kept_at_the_margin(scenery, tmp_path):
    beam = scenery.format('size=".05" pos=".3 0 .1"')
    robot = cw.load_robot(write(tmp_path, BOOM.format(scenery=beam, geom="")))
    for margin, passes in [(0.019, True), (0.021, False)]:
        world = cw.World()
        world.margin = margin
        checker = cw.CollisionChecker(cw.CollisionModel(cw.JointGroup(robot, ["turn"])), world)
        assert checker.is_free([0]) == passes
        assert checker.obstacle_clearance([0]).distance == pytest.approx(0.02, abs=1e-4)


def test_a_door_that_is_drawn_through_the_arm_is_no_linkage():
    sim = simulate("""<worldbody><body name="table">
        <body name="arm"><joint name="a"/><geom type="capsule" size=".03" fromto="0 0 0 .5 0 0"/></body>
        <body name="door" pos=".4 .3 0"><joint name="d"/><geom type="box" size=".01 .2 .2" pos="0 -.2 0"/></body>
        </body></worldbody><actuator><motor joint="a"/></actuator>""")
    assert touching(sim.robot, sim.world, [0, 0]) == ["arm door"]
