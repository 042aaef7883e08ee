from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from shapekit import ShapekitError
from shapekit_action import Layout, Motion, load_clip, load_layout, write_bvh
from shapekit_action.skeletons.body import Body
from shapekit_action.skeletons.layout import BUILT_IN
from shapekit_action.skeletons.meanings import LIMBS, meanings_of
from shapekit_action.testing import sample_motion

WAVE = sample_motion("wave")
POINTS, NAMES = WAVE.positions[0], WAVE.layout.joints
BVH = """HIERARCHY
ROOT mixamorig:Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT mixamorig:Spine {
    OFFSET 0 1 0
    CHANNELS 6 Yrotation Xrotation Zrotation Xposition Yposition Zposition
    JOINT mixamorig:Head {
      OFFSET 0 0 2
      CHANNELS 1 Xrotation
      End Site { OFFSET 0 1 0 }
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
5 6 7 10 20 30 40 50 60 0 3 0 70
5 6 8 10 20 30 40 50 60 0 3 0 70
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="clip.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        return load_clip(tmp_path / name, **options).skeleton

    return read


def table(header, rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [header, *rows] if len(row))


def wide():
    header = ["frame", *(f"{name}_{axis}" for name in NAMES for axis in "xyz")]
    return table(header, [[at, *pose.ravel()] for at, pose in enumerate(POINTS)])


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_layout_is_one_tree_with_all_the_limbs(name):
    layout = load_layout(name)
    assert layout.parents.count(-1) == 1
    assert set(LIMBS) <= set(layout.meanings)
    assert layout.twins[layout.meanings["left knee"]] == layout.meanings["right knee"]


@pytest.mark.parametrize(
    "arm",
    [
        "mixamorig:LeftShoulder mixamorig:LeftArm mixamorig:LeftForeArm mixamorig:LeftHand",
        "lCollar lShldr lForeArm lHand",
        "LeftCollar LeftShoulder LeftElbow LeftWrist",
        "clavicle_l upperarm_l lowerarm_l hand_l",
        "lclavicle lhumerus lradius lwrist",
    ],
)
def test_rigs_name_an_arm_in_many_ways(arm):
    assert meanings_of(arm.split()) == {"left shoulder": 1, "left elbow": 2, "left wrist": 3}


def test_bvh_follows_each_joints_own_channels(read):
    motion = read(BVH.replace("\n", "\r\n"), "clip.BVH")
    root = Rotation.from_euler("ZYX", [10, 20, 30], degrees=True)
    spine = root * Rotation.from_euler("YXZ", [40, 50, 60], degrees=True)
    head = spine * Rotation.from_euler("X", 70, degrees=True)
    steps = [[5, 6, 7], root.apply([0, 3, 0]), spine.apply([0, 0, 2]), head.apply([0, 1, 0])]
    assert motion.positions[0, 0] == pytest.approx(np.cumsum(steps, axis=0))
    assert (motion.fps, motion.layout.parents) == (25, (-1, 0, 1, 2))


@pytest.mark.parametrize(
    ("good", "bad", "line"),
    [
        ("5 6 8 10", "5 6 eight 10", 20),
        ("5 6 7 10", "5 6 10", 19),
        ("Frames: 2", "Frames: 99999999999", 20),
        ("CHANNELS 1 X", "CHANNELS 2 X", 11),
        ("OFFSET 0 0 2", "OFFSET 0 0", 10),
        ("0.04", "0", 18),
    ],
)
def test_a_damaged_bvh_is_named_with_its_line(read, good, bad, line):
    with pytest.raises(ShapekitError, match=rf"clip.bvh: line {line}:"):
        read(BVH.replace(good, bad), "clip.bvh")


def test_a_written_bvh_gives_the_joints_back(tmp_path):
    write_bvh(tmp_path / "wave.bvh", WAVE)
    again = load_clip(tmp_path / "wave.bvh").skeleton
    assert again.positions[0][:, WAVE.layout.sources_in(again.layout)] == pytest.approx(
        POINTS, abs=0.04
    )


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        lambda text: text.replace("\n", "\n" + ",m" * 60 + "\n", 1),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "\ufeffTake 3\r\n\r\n" + text.replace(",", "\t").replace("\n", "\r\n\r\n"),
    ],
)
def test_a_wide_table_as_spreadsheets_save_it(read, change):
    motion = read(change(wide()))
    assert motion.positions == pytest.approx(WAVE.positions)
    assert motion.layout.parents == WAVE.layout.parents


def test_other_forms_of_table(read):
    rows = [[t / 50, n, *POINTS[t, j]] for j, n in enumerate(NAMES) for t in range(len(POINTS))]
    long = read(table(["time", "joint", "x", "y", "z"], rows))
    bare = read(table([], POINTS.reshape(len(POINTS), -1)))
    stacked = read(table([], POINTS.reshape(-1, 3), " "), layout="kinect-v1")
    for motion in (long, bare, stacked):
        assert motion.positions == pytest.approx(WAVE.positions)
    assert long.fps == pytest.approx(50)
    with pytest.raises(ShapekitError, match="give --layout"):
        read(table([], POINTS.reshape(-1, 3)))


def test_empty_cells_are_gaps_but_a_short_row_is_damage(read):
    lines = wide().splitlines()
    for row, cells in ((1, slice(1, 4)), (5, slice(-3, None))):
        parts = lines[row].split(",")
        parts[cells] = "", "", ""
        lines[row] = ",".join(parts)
    gaps = np.isnan(read("\n".join(lines)).positions[0, :, :, 0])
    assert np.argwhere(gaps).tolist() == [[0, 0], [4, 19]]
    with pytest.raises(ShapekitError, match=f"line {len(lines)}"):
        read("\n".join(lines)[:-200])


@pytest.mark.parametrize(
    ("name", "text"), [("f.bvh", BVH), ("f.csv", wide()[:6000])], ids=["bvh", "csv"]
)
def test_random_damage_gives_a_clip_or_a_clear_error(read, name, text):
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(150):
        at, junk = (
            random.integers(len(text)),
            random.choice(["", "}", "nan", "1e999", "\n", "-", '"', "x"]),
        )
        try:
            outcomes.add(type(read(text[:at] + junk + text[at + random.integers(30) :], name)))
        except ShapekitError as error:
            outcomes.add(type(error))
    assert ShapekitError in outcomes <= {Motion, ShapekitError}


def test_a_users_layout_file(tmp_path):
    (path := tmp_path / "tail.csv").write_text("My rig\nParent;Joint\n;base\n\nbase;mid\nMID;tip\n")
    assert load_layout(path) == Layout("tail", ("base", "mid", "tip"), (-1, 0, 1))
    path.write_text("joint,parent\nbase,\ntip,mid\n")
    with pytest.raises(ShapekitError, match="line 3: the parent 'mid'"):
        load_layout(path)


def test_pixels_with_a_confidence_are_2d():
    keypoints = np.dstack([200 * POINTS[:, :17, :2], np.full((len(POINTS), 17), 0.9)])
    keypoints[3, 5, 2] = 0
    positions = Motion(keypoints, "coco").positions
    assert positions.shape[3] == 2
    assert np.isnan(positions).sum() == 2


def test_place_size_heading_and_the_up_axis_go_but_travel_and_turning_stay():
    times = np.linspace(0, 1, len(POINTS))
    turning = Rotation.from_rotvec(np.outer(times, [0, 2, 0])).as_matrix()
    points = (POINTS - [1, 0, 3]) @ turning + np.outer(times, [2, 0, 0])[:, None] + 9
    body = Body.of([WAVE])
    path = body.trajectory(Motion(points, "kinect-v1"))
    z_up = Rotation.from_euler("yx", [70, 90], degrees=True).as_matrix()
    other = body.trajectory(Motion(100 * points @ z_up.T - 4000, "kinect-v1"))
    assert other.points == pytest.approx(path.points, abs=1e-6)
    assert np.linalg.norm(path.travel[-1]) > 2
    across = path.poses[:, 12] - path.poses[:, 16]
    assert across[0] @ across[-1] < 0


def test_lost_frames_and_joints_are_filled():
    body, points = Body.of([sample_motion("wave", seed) for seed in range(6)]), POINTS.copy()
    points[5], points[9, 3], points[:, 10] = 0, np.nan, 0
    filled = body.trajectory(Motion(points, "kinect-v1")).points
    assert filled == pytest.approx(body.trajectory(WAVE).points, abs=0.2)


def test_a_joint_at_the_origin_is_a_gap_unless_the_rest_are_measured_from_it():
    centred, far = POINTS - POINTS[:, :1], POINTS.copy()
    centred[4], centred[7, 11], far[:, :12] = 0, 0, 0
    gaps = np.isnan(Motion(centred, "kinect-v1").positions[0, ..., 0])
    assert (gaps[4].sum(), gaps[7].sum(), gaps.sum()) == (20, 1, 21)
    assert np.isnan(Motion(far).positions[0, :, :12]).all()


def test_real_files(data):
    for path in (data / "CMU" / "bvh_extra").iterdir():
        motion = load_clip(path).skeleton
        knee, ankle = (
            motion.positions[0, :, motion.layout.having(part)[0]] for part in ("knee", "ankle")
        )
        assert np.linalg.norm(knee - ankle, axis=1).std() < 1e-6
    for path in (data / "NTU").glob("*.skeleton"):
        is_mutual = int(Path(path).stem[-3:]) >= 50
        assert len(load_clip(path).skeleton.positions) == 1 + is_mutual


def test_a_still_phantom_is_not_the_actor(read):
    actor = np.pad(POINTS, [(0, 0), (0, 5), (0, 9)], "edge")
    chair = actor[0] + np.random.default_rng(0).normal(2, 0.02, actor.shape)
    bodies = [
        "2\n" + "".join(f"{n} 0\n25\n{table([], each, ' ')}" for n, each in enumerate(pair))
        for pair in zip(chair, actor, strict=True)
    ]
    motion = read(f"{len(actor)}\n{''.join(bodies)}", "clip.skeleton")
    assert motion.positions == pytest.approx(actor[None, ..., :3])
