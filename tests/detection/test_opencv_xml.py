from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from rings import scene
from skimage import data

from benchmarks import opencv4_detect
from benchmarks.opencv4_detect import CASCADES
from wordwood import Detector, InputError
from wordwood.detection.scanning import Scanner, pyramid
from wordwood.detection.scoring import match

pytestmark = pytest.mark.skipif(not CASCADES.exists(), reason="needs OpenCV 4; `make test` adds it")


def agree(path, cascade, image):
    """OpenCV's scan skips positions, so it gets single windows: our hits and those beside them."""
    width, height = cascade.window
    hits = Scanner(cascade).scan(image)
    assert len(hits) > 3
    places = {
        (x + dx, y)
        for x, y in hits[["x", "y"]].tolist()[:: -(-len(hits) // 40)]
        for dx in range(-2, 3)
    }
    places = sorted(p for p in places if 0 <= p[0] <= image.shape[1] - width)
    windows = [image[y : y + height, x : x + width] for x, y in places]
    _, found = opencv4_detect.detect(path, windows, 1.5, 0)
    ours = set(hits[["x", "y"]].tolist())
    assert [len(boxes) == 1 for boxes in found] == [place in ours for place in places]
    assert not ours >= set(places)


@pytest.mark.parametrize("name", ["default", "alt2"])  # stumps, and trees of two nodes
def test_opencvs_cascades_accept_the_same_windows_here(name):
    path = CASCADES / f"haarcascade_frontalface_{name}.xml"
    detector, photo = Detector.load(path), data.astronaut()[:240, 100:340, 1]
    levels = pyramid(photo, detector.cascade.window, 1.05, first=3.8, last=5)
    agree(path, detector.cascade, np.vstack([level.pixels[:, :50] for level in levels]))
    assert match(detector.detect(photo), np.array([[76, 64, 172, 160]]))[0] == 0


@pytest.mark.parametrize(
    "name", ["smile", "upperbody", "lefteye_2splits", "frontalcatface_extended"]
)
def test_tilted_features_accept_the_same_windows_as_in_opencv(name, simd, tmp_path):
    """The first stages alone, so that many windows pass, in every tile of the photo."""
    tree = ElementTree.parse(CASCADES / f"haarcascade_{name}.xml")
    stages = tree.find("cascade/stages")
    del stages[5:]
    tree.write(path := tmp_path / "short.xml", xml_declaration=True)
    cascade, photo = Detector.load(path).cascade, data.astronaut()[..., 1].copy()
    assert cascade.tilted.any()
    agree(path, cascade, photo)


def test_every_cascade_of_opencv_4_loads():
    paths = [path for path in CASCADES.glob("*.xml") if "license_plate" not in path.name]
    assert len(paths) == 16 and all(len(Detector.load(path).cascade) for path in paths)


@pytest.mark.parametrize("name", ["frontalface_alt2", "lefteye_2splits"])
def test_trees_survive_export(name, tmp_path):
    Detector.load(CASCADES / f"haarcascade_{name}.xml").save(tmp_path / "stored.h5")
    detector = Detector.load(tmp_path / "stored.h5")
    detector.save(tmp_path / "again.XML")
    again = Detector.load(tmp_path / "again.XML").cascade
    for key in ("rectangles", "thresholds", "votes", "successors", "stage_ends", "tilted"):
        assert np.array_equal(getattr(again, key), getattr(detector.cascade, key))


def test_opencv_runs_an_exported_detector(detector, tmp_path):
    box = np.array([[60, 40, 80, 54], [10, 60, 60, 95]])
    photo = scene(np.random.default_rng(3), *box)
    detector.save(path := tmp_path / "rings.xml")
    agree(path, replace(detector.cascade, min_contrast=10), photo)
    _, (found,) = opencv4_detect.detect(path, [photo], 1.1, 1)
    assert 1 in match(found, box)
    assert Detector.load(path).detect(photo) == pytest.approx(detector.detect(photo), abs=1e-3)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (CASCADES / "haarcascade_license_plate_rus_16stages.xml", "format of OpenCV 1"),
        (data.lbp_frontal_face_cascade_filename(), "LBP features"),
        ("absent.xml", "no such file"),
    ],
)
def test_other_cascades_are_refused_with_the_cause(path, message):
    with pytest.raises(InputError, match=message):
        Detector.load(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("</opencv_storage>", ""),
        ("<width>20", "<width>5"),
        ("<width>20", "<width>"),
        ("0 -1 0 ", "0 -1 99999 "),
        ("0 -1 0 ", "0 -7 0 "),
        ("0 -1 0 ", "3 -1 0 "),
        (" -1.</_>", " -1.5</_>"),
        ("features>", "other>"),
        ("stages>", "other>"),
    ],
)
def test_damaged_cascades_are_refused(detector, tmp_path, old, new):
    detector.save(path := tmp_path / "rings.xml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"rings\.xml: damaged"):
        Detector.load(path)
