"""Bags are read by `rosbags`, with its own message definitions, and by the format's reference reader, `mcap`."""

import io
import json
import zlib

import numpy as np
import pytest
from export_support import EXAMPLES, FIELDS, clamp, errand, link_poses, motions, plan, run, save, state_at, trajectory
from mcap.reader import NonSeekingReader, SeekingReader
from mcap.records import MessageIndex
from mcap.stream_reader import StreamReader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ROS = get_typestore(Stores.ROS2_JAZZY)


def export(file, *options):
    bag = file.with_suffix(".mcap")
    run("export", file, "--format", "mcap", *options, "-o", bag)
    return bag


def read(bag):
    """Times and messages, by topic. Each must be what `rosbags` itself would write, byte for byte."""
    topics = {}
    with Reader(bag) as reader:
        for connection, time, data in reader.messages():
            message = ROS.deserialize_cdr(data, connection.msgtype)
            assert bytes(ROS.serialize_cdr(message, connection.msgtype)) == bytes(data)
            topics.setdefault(connection.topic, []).append((time, message))
    return topics


def nanoseconds(time):
    return time.sec * 10**9 + time.nanosec


def matrix(x, y, z, *quaternion):
    vector, w = np.array(quaternion[:3]), quaternion[3]
    cross = np.cross(np.eye(3), vector)
    pose = np.eye(4)
    pose[:3] = np.c_[np.eye(3) + 2 * w * cross + 2 * cross @ cross, [x, y, z]]
    return pose


def frames_in_world(message):
    poses = {"world": np.eye(4)}
    for frame in message.transforms:
        p, q = frame.transform.translation, frame.transform.rotation
        poses[frame.child_frame_id] = poses[frame.header.frame_id] @ matrix(p.x, p.y, p.z, q.x, q.y, q.z, q.w)
    return poses


def assert_is_message_of(message, motion):
    assert nanoseconds(message.header.stamp) == 0
    assert message.joint_names == motion["joint_names"]
    for written, point in zip(message.points, motion["points"], strict=True):
        assert nanoseconds(written.time_from_start) == round(point["time_from_start"] * 1e9)
        assert [getattr(written, field).tolist() for field in FIELDS] == [point[field] for field in FIELDS]
        assert len(written.effort) == 0


def test_a_plan_gives_its_trajectory_and_states(tmp_path):
    file, result = plan(EXAMPLES / "shelf.json", tmp_path)
    topics = read(export(file))
    assert topics.keys() == {"/joint_trajectory", "/joint_states"}
    [(_, message)] = topics["/joint_trajectory"]
    assert_is_message_of(message, result)
    for tick, (time, state) in enumerate(topics["/joint_states"]):
        assert time == nanoseconds(state.header.stamp) == tick * 10**7
        assert state.name == result["joint_names"]
        np.testing.assert_allclose([state.position, state.velocity], state_at(result, time / 1e9)[:2], atol=1e-9)
    assert state.position.tolist() == result["points"][-1]["positions"]


def test_transforms_put_every_link_where_the_joint_states_do(tmp_path):
    model = EXAMPLES / "wren/wren.urdf"
    scene = json.loads((EXAMPLES / "shelf.json").read_text())
    file, _ = plan(EXAMPLES / "shelf.json", tmp_path)
    base = [1, 2, 3, 0, 0, 0.6, 0.8]
    scene["robot"] = {
        "model": str(model),
        "srdf": str(model.with_suffix(".srdf")),
        "pose": {"xyz": base[:3], "quat_xyzw": base[3:]},
    }
    topics = read(export(file, "--scene", save(tmp_path / "scene.json", scene), "--rate", 3))
    assert len(topics["/tf"]) > 3
    for (time, state), (_, message) in zip(topics["/joint_states"], topics["/tf"], strict=True):
        assert {nanoseconds(frame.header.stamp) for frame in message.transforms} == {time}
        frames = frames_in_world(message)
        expected = link_poses(model, dict(zip(state.name, state.position, strict=True)))
        assert frames.keys() == {"world", *expected}
        for link, pose in expected.items():
            np.testing.assert_allclose(frames[link], matrix(*base) @ matrix(*pose), atol=1e-9)


def test_a_bag_has_a_finger_where_it_stops_and_its_command_as_given(tmp_path):
    scene = clamp(tmp_path)
    topics = read(export(plan(scene, tmp_path)[0], "--scene", scene))
    assert topics["/events"][0][1].data == "set grip = 0.3"
    attached = topics["/events"][1][0]
    closed = [state.position[1] for time, state in topics["/joint_states"] if time >= attached]
    assert len(closed) > 100
    np.testing.assert_allclose(closed, 0.14, atol=1e-4)


def test_a_task_gives_each_motion_and_event_in_order(tmp_path):
    scene = errand(tmp_path)
    file, result = plan(scene, tmp_path)
    topics = read(export(file, "--scene", scene))
    starts = [time for time, _ in topics["/joint_trajectory"]]
    for (_, message), motion in zip(topics["/joint_trajectory"], motions(result), strict=True):
        assert_is_message_of(message, motion)
    closing = int(np.ceil(result["segments"][0]["points"][-1]["time_from_start"] * 100)) * 10**7
    sweep = trajectory(["grip"], (0, 0), (result["segments"][1]["duration"], 0.25))
    assert [(time, message.data) for time, message in topics["/events"]] == [
        (closing, "set grip = 0.25"),
        (starts[1], "attach parcel to cart"),
        (starts[2], "detach parcel"),
    ]
    for time, state in topics["/joint_states"]:
        assert state.name == ["x", "grip"]
        assert state.position[1] == pytest.approx(state_at(sweep, max(time - closing, 0) / 1e9)[0, 0], abs=1e-9)

    [(_, first), *_] = read(export(file, "--scene", scene, "--motion", 2))["/tf"]
    np.testing.assert_allclose(frames_in_world(first)["finger"][:3, 3], [1, 0, 0.35])


def test_the_schemas_in_the_file_are_those_of_ros(tmp_path):
    scene = errand(tmp_path)
    file, _ = plan(scene, tmp_path)
    summary = SeekingReader(io.BytesIO(export(file, "--scene", scene).read_bytes())).get_summary()
    assert len(summary.schemas) == 4
    for schema in summary.schemas.values():
        assert schema.encoding == "ros2msg"
        own = get_typestore(Stores.EMPTY)
        own.register(get_types_from_msg(schema.data.decode(), schema.name))
        assert own.hash_rihs01(schema.name) == ROS.hash_rihs01(schema.name)
    for channel in summary.channels.values():
        assert (channel.message_encoding, channel.metadata) == ("cdr", {"offered_qos_profiles": ""})


def test_checksums_and_indexes_hold_over_many_chunks(tmp_path):
    file = save(tmp_path / "t.json", trajectory(["épaule", "b"], (0, 0, 1), (3, 1, 0)))
    data = export(file, "--rate", 10000).read_bytes()
    streamed = [message for *_, message in NonSeekingReader(io.BytesIO(data), validate_crcs=True).iter_messages()]
    reader = SeekingReader(io.BytesIO(data), validate_crcs=True)
    summary = reader.get_summary()
    assert reader.get_header().profile == "ros2"
    assert summary.statistics.message_count == len(streamed) == 30002
    assert summary.statistics.chunk_count == len(summary.chunk_indexes) > 1
    assert (summary.statistics.message_start_time, summary.statistics.message_end_time) == (0, 3 * 10**9)
    found = reader.iter_messages(["/joint_states"], starting_at=10**9, ending_before=2 * 10**9)
    assert [message.log_time for *_, message in found] == list(range(10**9, 2 * 10**9, 10**5))

    indexed = 0
    for chunk in summary.chunk_indexes:
        records = data[chunk.chunk_start_offset + chunk.chunk_length - chunk.uncompressed_size :]
        for channel, start in chunk.message_index_offsets.items():
            index = next(StreamReader(io.BytesIO(data[start:]), skip_magic=True).records)
            assert isinstance(index, MessageIndex)
            for time, offset in index.records:
                assert records[offset] == 5  # A message.
                assert int.from_bytes(records[offset + 9 : offset + 11], "little") == channel
                assert int.from_bytes(records[offset + 15 : offset + 23], "little") == time
                indexed += 1
    assert indexed == len(streamed)
    assert zlib.crc32(data[int.from_bytes(data[-28:-20], "little") : -12]) == int.from_bytes(data[-12:-8], "little")

    with pytest.raises(ValueError, match="crc"):
        damaged = data.replace("épaule".encode(), b"Epaules", 1)
        list(NonSeekingReader(io.BytesIO(damaged), validate_crcs=True).iter_messages())
