"""What `view` puts in a page. The tests in browser/ open pages."""

import base64

import numpy as np
import pytest
from export_support import EXAMPLES, Page, ball, clamp, errand, plan, run, save, slider, state_at, trajectory

RED_MESH = '<geometry><mesh filename="{}"/></geometry><material name="red"><color rgba="1 0 0 1"/></material>'


def test_clearance_is_the_distance_in_closed_form(tmp_path):
    scene = slider(tmp_path, obstacles=[ball("post", 0.5, -0.2)])
    file, result = plan(scene, tmp_path)
    page = Page(scene, file)
    assert page.data["status"] == "success"
    least, own = page.least("obstacle"), page.least("self")
    assert (least["first"], least["second"], least["distance"]) == ("cart", "post", pytest.approx(0.05, abs=1e-4))
    assert state_at(result, least["time"])[0, 0] == pytest.approx(0.5, abs=0.06)
    assert ({own["first"], own["second"]}, own["distance"]) == ({"cart", "finger"}, pytest.approx(0.04, abs=1e-4))
    assert len(page.arm["gaps"]) >= 300
    for gap in page.arm["gaps"][::7]:
        x = state_at(result, gap["time"])[0, 0]
        assert gap["obstacle"]["distance"] == pytest.approx(np.hypot(max(abs(x - 0.5) - 0.05, 0), 0.15) - 0.1, abs=1e-5)
        assert gap["contacts"] == []


def test_each_sample_has_the_margin_of_its_nearest_pair(tmp_path):
    obstacles = [ball("post", 0.2, -0.2), ball("lamp", 0.8, -0.2)]
    margins = [{"for": ["cart", "lamp"], "margin": 0.03}]
    gaps = Page(slider(tmp_path, obstacles=obstacles, margin=0.01, margins=margins)).arm["gaps"]
    assert {(gap["obstacle"]["second"], gap["obstacle"]["margin"]) for gap in gaps} == {("post", 0.01), ("lamp", 0.03)}


def test_a_pair_is_red_where_it_reaches_its_own_margin(tmp_path):
    obstacles = [ball("post", 0.5, -0.2), ball("nearer", 0.4, 0.17)]
    scene = slider(tmp_path, obstacles=obstacles, margins=[{"for": "post", "margin": 0.06}])
    page = Page(scene, save(tmp_path / "t.json", trajectory(["x"], (0, 0), (4, 1))))
    assert page.pairs_at_fault() == [("cart", "post")]


def test_a_start_inside_the_margin_is_left_out_and_never_red(tmp_path):
    motion = save(tmp_path / "t.json", trajectory(["x"], (0, 0), (4, 1)))
    behind, margins = ball("behind", -0.16), [{"for": ["cart", "behind"], "margin": 0.02}]
    for x, status in ((3, "success"), (0.7, "collision")):
        data = Page(slider(tmp_path, obstacles=[behind, ball("post", x, 0, -0.05)], margins=margins), motion).data
        assert data["status"] == status
        pairs = [pair for gap in data["arms"][0]["gaps"] for pair in (gap["obstacle"], *gap["contacts"])]
        assert ("cart", "behind") not in {(pair["first"], pair["second"]) for pair in pairs}


def test_a_check_that_times_out_shows_the_motion_and_no_fault(tmp_path):
    motion = save(tmp_path / "t.json", trajectory(["x"], (0, 0), (4, 1)))
    data = Page(slider(tmp_path, obstacles=[ball("post", 0.5, -0.2)]), motion, "--timeout", 1e-9).data
    assert (data["status"], data["end"]) == ("timeout", 4)
    assert "fault" not in data
    assert min(gap["obstacle"]["distance"] for gap in data["arms"][0]["gaps"]) == pytest.approx(0.05, abs=1e-4)


def test_a_finger_is_shown_where_it_stops(tmp_path):
    assert Page(clamp(tmp_path)).arm["stages"][2]["values"] == pytest.approx([0, 0.14], abs=1e-4)


def test_a_missing_or_damaged_visual_mesh_gives_way_to_collision_shapes(tmp_path):
    scene = slider(tmp_path, RED_MESH.format("cart.stl"))
    for complaint in ("'cart.stl' was not found", "link 'cart' is drawn with its collision shapes"):
        page = Page(scene)
        assert [(part["shape"]["type"], part["rgba"]) for part in page.visuals("cart")] == [("box", [1, 0, 0, 1])]
        assert complaint in page.stderr
        (tmp_path / "cart.stl").write_text("solid cut short")
    assert [part["shape"]["type"] for part in page.visuals("finger")] == ["sphere"]


def test_an_obj_mesh_keeps_its_colours_and_takes_the_urdf_s_elsewhere(tmp_path):
    (tmp_path / "my paint.mtl").write_text("newmtl sea green\nKd 0 .5 0.25\nnewmtl blue\nKd 0 0 1\n")
    corners = "mtllib my paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\n"
    faces = "usemtl sea green\nf 1 2 3\nusemtl blue\nf 1 2 4\nusemtl unknown\nf 1 3 4\n"
    (tmp_path / "cart.obj").write_text(corners + faces)
    page = Page(slider(tmp_path, RED_MESH.format("cart.obj")))
    sums = {}
    for part in page.visuals("cart"):
        mesh = page.data["meshes"][part["shape"]["mesh"]]
        vertices = np.frombuffer(base64.b64decode(mesh["vertices"]), "<f4").reshape(-1, 3)
        sums[tuple(part["rgba"])] = vertices[np.frombuffer(base64.b64decode(mesh["triangles"]), "<u4")].sum(0).tolist()
    assert sums == {(0, 0.5, 0.25, 1): [1, 2, 0], (0, 0, 1, 1): [1, 0, 3], (1, 0, 0, 1): [0, 2, 3]}


@pytest.mark.parametrize(("bound", "rgba"), [(True, [0, 0.5, 1, 1]), (False, [1, 0, 0, 1])])
def test_a_collada_mesh_keeps_its_colour_if_it_has_one(tmp_path, bound, rgba):
    library = """<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
        <diffuse><color>0 0.5 1 1</color></diffuse></phong></technique></profile_COMMON></effect></library_effects>
      <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""
    binding = '<bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common>'
    (tmp_path / "cart.dae").write_text(f"""<COLLADA version="1.4.1">{library if bound else ""}
      <library_geometries><geometry id="g"><mesh>
        <source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array>
          <technique_common><accessor source="#a" count="3" stride="3">
            <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
          </accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="w"><node id="n">
        <instance_geometry url="#g">{binding + "</bind_material>" if bound else ""}</instance_geometry>
      </node></visual_scene></library_visual_scenes>
      <scene><instance_visual_scene url="#w"/></scene></COLLADA>""")
    [part] = Page(slider(tmp_path, RED_MESH.format("cart.dae"))).visuals("cart")
    assert (part["shape"]["type"], part["rgba"]) == ("mesh", rgba)


@pytest.mark.parametrize(("bound", "rgba"), [(True, [0, 0.5, 1, 1]), (False, [1, 0, 0, 1])])
def test_a_gltf_mesh_keeps_its_colour_if_it_has_one(tmp_path, bound, rgba):
    corners = base64.b64encode(np.eye(3, dtype="<f4").tobytes()).decode()
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}} | ({"material": 0} if bound else {})]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0.214, 1, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
    }
    save(tmp_path / "cart.gltf", document)
    [part] = Page(slider(tmp_path, RED_MESH.format("cart.gltf"))).visuals("cart")
    assert part["rgba"] == pytest.approx(rgba, abs=0.01)


def test_the_cubes_of_a_map_keep_their_own_sizes(tmp_path):
    # Two bytes a node, down to the origin. There, one cell of 20 cm is occupied, and two of 10 cm.
    nodes = b"\x00\xc0" + b"\x03\x00" * 12 + b"\x03\x80" + b"\x0a\x00"
    (tmp_path / "map.bt").write_bytes(b"# Octomap OcTree binary file\nid OcTree\nsize 18\nres 0.05\ndata\n" + nodes)
    obstacle = {"name": "map", "points": {"file": "map.bt", "radius": 0.01}, "pose": {"xyz": [0, 1, 0]}}
    [part] = Page(slider(tmp_path, obstacles=[obstacle])).data["bodies"][0]["parts"]
    assert part["shape"]["type"] == "cubes"
    centres, widths = (np.frombuffer(base64.b64decode(part["shape"][key]), "<f4") for key in ("centres", "widths"))
    cubes = sorted(np.c_[centres.reshape(-1, 3), widths].tolist())
    np.testing.assert_allclose(cubes, [[0.05, 0.05, 0.05, 0.12], [0.15, 0.05, 0.05, 0.12], [0.3, 0.3, 0.3, 0.22]], 1e-6)


@pytest.mark.parametrize(
    ("x", "goal", "status"),
    [
        (0, {"joints": {"x": 1}}, "start_in_collision"),
        (1, {"joints": {"x": 1}}, "goal_in_collision"),
        (1, {"link": "cart", "pose": {"xyz": [1, 0, 0]}}, "goal_in_collision"),
        (1, [{"joints": {"x": 5}}, {"joints": {"x": 1}}], "goal_in_collision"),
    ],
)
def test_a_plan_that_fails_shows_the_pose_that_collides(tmp_path, x, goal, status):
    page = Page(slider(tmp_path, goal=goal, obstacles=[ball("far", 0, 3), ball("post", x, 0.13)]))
    assert page.data["status"] == status
    assert status in page.stderr
    assert page.pairs_at_fault() == [("cart", "post")]
    assert page.arm["stages"][-1]["values"] == pytest.approx([x, 0], abs=1e-5)


def test_a_goal_out_of_reach_is_marked_and_nothing_is_red(tmp_path):
    page = Page(slider(tmp_path, goal={"link": "cart", "pose": {"xyz": [0, 1, 0]}}, obstacles=[ball("far", 0, 3)]))
    assert page.data["status"] == "goal_unreachable"
    assert page.arm["targets"] == [{"frame": {}, "pose": [0, 1, 0, 0, 0, 0, 1]}]
    assert page.pairs_at_fault() == []


def test_a_given_trajectory_is_shown_at_its_first_contact(tmp_path):
    motion = trajectory(["x"], (0, 0), (4, 1))
    page = Page(slider(tmp_path, obstacles=[ball("post", 0.5, 0, -0.05)]), save(tmp_path / "t.json", motion))
    assert page.data["status"] == "collision"
    assert state_at(motion, page.data["fault"]["time"])[0, 0] == pytest.approx(0.35, abs=1e-4)
    assert page.pairs_at_fault() == [("cart", "post")]


@pytest.mark.parametrize("knots", [[(1, 1e9), (2, 1)], [(5e-324, 1)]])
def test_a_wild_trajectory_still_gets_a_page(tmp_path, knots):
    motion = trajectory(["x"], (0, 0), *knots)
    page = Page(slider(tmp_path, obstacles=[ball("far", 0, 3)]), save(tmp_path / "t.json", motion))
    assert page.data["status"] == "limit_breach"


def test_a_task_that_fails_shows_the_world_at_that_step(tmp_path):
    page = Page(errand(tmp_path, last=-1, obstacles=[ball("post", -1, 0, 0.4)]))  # Only the raised finger hits it.
    assert page.data["status"] == "goal_in_collision"
    assert page.pairs_at_fault() == [("finger", "post")]
    parcel = next(body for body in page.data["bodies"] if body["name"] == "parcel")
    assert parcel["pose"][:3] == pytest.approx([1, 0.2, 0])


def test_a_straight_move_is_shown_where_it_stops(tmp_path):
    goal = {"link": "cart", "pose": {"xyz": [1, 0, 0]}, "linear": {"speed": 0.2}}
    page = Page(slider(tmp_path, goal=goal, obstacles=[ball("post", 0.5, 0, -0.05)]))
    assert page.data["status"] == "line_not_followed"
    assert page.pairs_at_fault() == [("cart", "post")]
    assert page.arm["stages"][0]["values"] == pytest.approx([0.35, 0], abs=1e-4)


def test_a_gripper_is_shown_where_its_sweep_stops(tmp_path):
    page = Page(errand(tmp_path, obstacles=[ball("lamp", 0.5, 0, 0.25, radius=0.02)]))
    assert page.data["status"] == "collision"
    assert page.pairs_at_fault() == [("finger", "lamp")]
    assert page.arm["stages"][0]["values"] == pytest.approx([0.5, 0.12], abs=1e-4)


def test_a_timeout_shows_the_start_and_the_goal(tmp_path):
    page = Page(slider(tmp_path, obstacles=[ball("post", 0.5)]), "--timeout", 0.05)
    assert page.data["status"] == "timeout"
    assert page.arm["stages"][0]["values"] == [0, 0]
    assert page.arm["ghost"] == {"label": "Goal pose", "values": [1, 0]}
    assert page.pairs_at_fault() == []


def test_a_part_that_rests_on_a_table_is_not_red(tmp_path):
    table = {"name": "table", "box": {"size": [0.2, 0.2, 0.1]}, "pose": {"xyz": [0, 0.2, -0.05]}}
    task = [{"attach": {"object": "parcel", "link": "finger"}}, {"move": {"joints": {"grip": 0.3}}}]
    obstacles = [ball("parcel", 0, 0.14, 0.1), table]
    scene = slider(tmp_path, task=task, group=["grip"], start={"grip": 0, "x": 0}, obstacles=obstacles)
    data = Page(scene).data
    assert data["status"] == "success"
    assert not any(gap["contacts"] for gap in data["arms"][0]["gaps"])
    assert all(gap["obstacle"]["distance"] > 0.01 for gap in data["arms"][0]["gaps"])


@pytest.mark.parametrize("scene", sorted(EXAMPLES.glob("*.json")), ids=lambda scene: scene.stem)
def test_every_example_is_shown_as_proved(tmp_path, scene):
    file, result = plan(scene, tmp_path)
    data = Page(scene, file).data
    assert data["status"] == "success"
    keyframes = [key["time"] for body in data["bodies"] for key in body.get("motion", [])]
    assert data["end"] == pytest.approx(max([result["stats"]["duration"], *keyframes]))
    assert all(arm["tools"] for arm in data["arms"])


def test_bad_input_leaves_the_page_alone(tmp_path):
    scene, page = slider(tmp_path), tmp_path / "page.html"
    page.write_text("before")
    other = save(tmp_path / "t.json", trajectory(["y"], (0, 0)))
    assert "'y'" in run("view", scene, other, "-o", page, status=2).stderr
    assert "are for planning" in run("view", scene, other, "--seed", 1, "-o", page, status=2).stderr
    assert "also an input" in run("view", scene, "-o", scene, status=2).stderr
    assert page.read_text() == "before"
