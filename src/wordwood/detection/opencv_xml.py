"""OpenCV's Haar cascade files, as its `CascadeClassifier` reads them."""

import os
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from wordwood.detection.cascade import Cascade
from wordwood.errors import InputError
from wordwood.store import StrPath, atomic

MAX_BYTES = 100_000_000
# OpenCV skips windows with no greater standard deviation, and lowers each stage's threshold.
MIN_CONTRAST = 10.0
SLACK = np.float32(1e-5)


def read_xml(path: StrPath) -> Cascade:
    if not os.path.isfile(path):
        raise InputError(f"{path}: no such file")
    if os.path.getsize(path) > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB, too large for a cascade")
    try:
        root = ElementTree.parse(path).getroot()[0]
        if unsupported := _unsupported(root):
            raise InputError(f"{path}: {unsupported}")
        return _cascade(root)
    except InputError:
        raise
    except (ElementTree.ParseError, OSError, LookupError, ValueError, OverflowError) as fault:
        raise InputError(
            f"{path}: damaged, cut off or not an OpenCV cascade ({fault}); download it again"
        ) from fault


def _unsupported(root: Element) -> str:
    if root.get("type_id") == "opencv-haar-classifier":
        return "a cascade in the format of OpenCV 1; use a copy that came with OpenCV 3 or 4"
    if (kind := " ".join(_words(root, "featureType"))) != "HAAR":
        return f"a cascade of {kind} features; use one of Haar features"
    return ""


def _cascade(root: Element) -> Cascade:
    features = _features(root.findall("features/_/rects"))
    tilted = np.array([int(own.findtext("tilted") or 0) for own in root.iterfind("features/_")])
    thresholds: list[float] = []
    used, votes, successors = [], [], []
    ends, stage_thresholds = [], []
    for stage in root.iterfind("stages/_"):
        for tree in stage.iterfind("weakClassifiers/_"):
            nodes = np.array(_words(tree, "internalNodes"), float).reshape(-1, 4).tolist()
            leaves, first = np.array(_words(tree, "leafValues"), float), len(thresholds)
            for *children, feature, threshold in nodes:
                if not 0 <= feature < len(features) or max(children) >= len(nodes):
                    raise ValueError("a node names a feature or a child that is not there")
                used.append(int(feature))
                thresholds.append(threshold)
                # A child above 0 is a node of this tree; any other is minus a leaf's number.
                votes.append([0 if child > 0 else leaves[-int(child)] for child in children])
                successors.append([first + (c if c > 0 else len(nodes)) for c in children])
        ends.append(len(thresholds))
        stage_thresholds.append(float(*_words(stage, "stageThreshold")[:1]))
    if not ends:
        raise ValueError("it has no stage")
    return Cascade(
        window=(int(_words(root, "width")[0]), int(_words(root, "height")[0])),
        min_contrast=MIN_CONTRAST,
        chained=False,
        rectangles=features[used],
        thresholds=np.array(thresholds, np.float32),
        votes=np.array(votes, np.float32),
        successors=np.array(successors, np.int32),
        stage_ends=np.array(ends, np.int32),
        stage_thresholds=np.array(stage_thresholds, np.float32) - SLACK,
        tilted=(tilted[used] != 0).astype(np.uint8) if tilted.any() else None,
    )


def _features(listed: list[Element]) -> np.ndarray:
    sizes = np.array(list(map(len, listed)), int)
    words = [(rect.text or "").split() for rects in listed for rect in rects]
    rows = np.array(words, float).reshape(len(words), 5)
    if not (abs(rows) < 2**31).all() or (rows % 1).any() or (sizes > 3).any():
        raise ValueError("a feature is not up to three rectangles with whole weights")
    features = np.zeros((len(listed), 3, 5), np.int32)
    features[np.arange(3) < sizes[:, None]] = rows
    return features


def _words(parent: Element, name: str) -> list[str]:
    if not (words := parent.findtext(name, "").split()):
        raise ValueError(f"{name} is missing")
    return words


def write_xml(cascade: Cascade, path: StrPath) -> None:
    """OpenCV starts each stage from zero, so a chained stage repeats the trees before it."""
    storage = Element("opencv_storage")
    root = SubElement(storage, "cascade", type_id="opencv-cascade-classifier")
    width, height = cascade.window
    _add(root, stageType="BOOST", featureType="HAAR", height=height, width=width)
    starts = cascade.stage_ends * 0 if cascade.chained else cascade.stage_ends - cascade.stage_sizes
    stages = [_trees(cascade, *span) for span in zip(starts, cascade.stage_ends, strict=True)]
    _add(SubElement(root, "stageParams"), maxWeakCount=max(map(len, stages)))
    _add(SubElement(root, "featureParams"), maxCatCount=0)
    _add(root, stageNum=len(cascade))
    listed = SubElement(root, "stages")
    for trees, threshold in zip(stages, cascade.stage_thresholds, strict=True):
        stage = SubElement(listed, "_")
        _add(stage, maxWeakCount=len(trees), stageThreshold=f"{threshold + SLACK:.8e}")
        SubElement(stage, "weakClassifiers").extend(trees)
    listed = SubElement(root, "features")
    for node, feature in enumerate(cascade.rectangles.tolist()):
        rects = SubElement(own := SubElement(listed, "_"), "rects")
        if cascade.tilted is not None:
            _add(own, tilted=cascade.tilted[node])
        for x, y, across, down, weight in filter(any, feature):
            _add(rects, _=f"{x} {y} {across} {down} {weight}.")
    ElementTree.indent(storage, " ")
    with atomic(path) as partial:
        text = ElementTree.tostring(storage, encoding="unicode")
        partial.write_text(f'<?xml version="1.0"?>\n{text}\n', encoding="ascii")


def _trees(cascade: Cascade, first: int, end: int) -> list[Element]:
    trees = []
    while first < end:
        # A tree ends at the first node that nothing before it leads past.
        after, reach = first + 1, cascade.successors[first].max()
        while reach > after:
            after, reach = after + 1, max(reach, cascade.successors[after].max())
        nodes, leaves = [], list[str]()
        for node in range(first, after):
            for successor, vote in zip(cascade.successors[node], cascade.votes[node], strict=True):
                nodes.append(str(successor - first if successor < after else -len(leaves)))
                if successor == after:
                    leaves.append(f"{vote:.8e}")
            nodes += [str(node), f"{cascade.thresholds[node]:.8e}"]
        trees.append(tree := Element("_"))
        _add(tree, internalNodes=" ".join(nodes), leafValues=" ".join(leaves))
        first = after
    return trees


def _add(parent: Element, **children: object) -> None:
    for name, value in children.items():
        SubElement(parent, name).text = str(value)
