"""The public `Detector`, its model file, and the `wordwood detect` command."""

import csv
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from rings import scene

import wordwood
from wordwood.commands.main import main
from wordwood.detection.detector_file import DETECTOR
from wordwood.detection.scoring import match

BOX = np.array([[60, 40, 110, 75]])
GOLDEN = Path(__file__).with_name("golden")


@pytest.fixture
def photo():
    return scene(np.random.default_rng(5), *BOX)


def test_a_saved_detector_finds_the_same_boxes(detector, photo, tmp_path):
    detector.save(tmp_path / "rings.h5")
    loaded = wordwood.load(tmp_path / "rings.h5")
    boxes = detector.detect(photo)
    assert match(boxes, BOX)[0] == 0
    assert loaded.about == {"note": "rings"}
    assert np.array_equal(loaded.detect(np.dstack([photo] * 3), n_jobs=2), boxes)


@pytest.mark.parametrize("version", range(1, DETECTOR.version + 1))
def test_a_detector_of_each_format_version_opens(version):
    boxes = wordwood.Detector.load(GOLDEN / f"rings-{version}.h5").detect(
        wordwood.read_image(GOLDEN / "rings.png")
    )
    assert boxes == pytest.approx(np.loadtxt(GOLDEN / "rings.txt", ndmin=2), abs=1e-3)


def test_sizes_and_scores_limit_the_boxes(detector, photo):
    assert match(detector.detect(photo, max_size=25), BOX).max(initial=-1) < 0
    assert match(detector.detect(photo, min_size=40, max_size=60), BOX)[0] == 0
    assert len(detector.detect(photo, min_score=detector.detect(photo)[0, 4])) == 1
    small = np.array(Image.fromarray(photo).reduce(4))
    assert match(detector.detect(small, min_size=10), BOX / 4)[0] == 0


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (500, 3), (200, 200)])
def test_tiny_and_flat_images_have_no_boxes(detector, shape):
    assert detector.detect(np.full(shape, 255, np.uint8)).shape == (0, 5)


@pytest.mark.parametrize(
    "options",
    [
        {"scale_factor": 1},
        {"scale_factor": np.nan},
        {"min_size": 0},
        {"min_size": 0.01},
        {"min_size": 50, "max_size": 40},
        {"image": np.zeros((30, 30))},
        {"image": np.zeros((30, 30, 4), np.uint8)},
        {"image": "photo.jpg"},
    ],
)
def test_bad_arguments_are_named(detector, photo, options):
    with pytest.raises(wordwood.InputError, match=next(iter(options))):
        detector.detect(**{"image": photo} | options)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("rectangles", lambda a: a + 20),
        ("rectangles", lambda a: -a),
        ("rectangles", lambda a: a * np.int32([1, 1, 1, 1, 99])),
        ("rectangles", lambda a: a[:, :2]),
        ("votes", lambda a: a[:-1]),
        ("votes", lambda a: a * np.nan),
        ("thresholds", lambda a: a.astype(float)),
        ("successors", lambda a: a - 1),
        ("successors", lambda a: a + 1),
        ("stage_ends", lambda a: a + 1),
        ("stage_ends", lambda a: a[::-1]),
        ("stage_thresholds", lambda a: a[1:]),
        ("window", lambda a: a // 2),
        ("window", lambda a: a * 100),
    ],
)
def test_an_inconsistent_file_is_refused(detector, tmp_path, name, change):
    path = tmp_path / "rings.h5"
    detector.save(path)
    with h5py.File(path, "r+") as file:
        file["cascade"][name] = change(file["cascade"].pop(name)[()])
    with pytest.raises(wordwood.InputError, match=r"rings\.h5: damaged"):
        wordwood.Detector.load(path)


def test_cut_off_and_newer_files_are_refused(detector, tmp_path):
    path = tmp_path / "rings.h5"
    detector.save(path)
    (tmp_path / "cut.h5").write_bytes(path.read_bytes()[:3000])
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
    for name, message in (("cut.h5", "cut off"), ("rings.h5", "upgrade wordwood")):
        with pytest.raises(wordwood.InputError, match=message):
            wordwood.Detector.load(tmp_path / name)


def test_the_command_prints_and_draws_boxes(detector, photo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    detector.save("rings.h5")
    Path("=a, b/sub").mkdir(parents=True)
    Image.fromarray(photo).save("=a, b/é.png")
    shutil.copy("=a, b/é.png", "=a, b/sub/é.png")
    Path("=a, b/broken.jpg").touch()
    assert main(["detect", "rings.h5", "=a, b", "--draw", "drawn"]) == 1
    printed = capsys.readouterr()
    header, *rows = csv.reader(printed.out.splitlines())
    assert header == ["image", "x1", "y1", "x2", "y2", "score"]
    assert "broken.jpg" in printed.err
    boxes = np.array([row[1:] for row in rows if row[0] == "'=a, b/é.png"], float)
    assert boxes == pytest.approx(detector.detect(photo), abs=0.5)
    assert len(rows) == 2 * len(boxes)
    drawn = wordwood.read_image("drawn/sub/é.png.boxes.jpg", colour=True).astype(int)
    x1, y1, _, y2 = boxes[0, :4].astype(int)
    red, _, blue = drawn[(y1 + y2) // 2, x1]
    assert blue > red + 60
    assert Path("drawn/é.png.boxes.jpg").exists()
