"""Reads and writes Haar cascades in the XML format of OpenCV's `CascadeClassifier`.

The file lists stages, each with its weak classifiers, and then the features. Every item of a list
is an element named `_`. A weak classifier is a tree, whose `internalNodes` has four numbers for
each node: left child, right child, feature and threshold. A child above 0 is the number of another
node of the tree. Any other child is minus the number of a leaf in `leafValues`.
"""

import os
from itertools import chain
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from wordwood.detection.cascade import Cascade
from wordwood.errors import InputError
from wordwood.files import StrPath, atomic

MAX_BYTES = 100_000_000
OPENCV_MIN_CONTRAST = 10.0  # OpenCV skips windows whose standard deviation is no greater
OPENCV_THRESHOLD_SLACK = np.float32(1e-5)  # OpenCV lowers each stage's threshold by this much


class _Nodes(NamedTuple):
    """All nodes, as `Cascade` holds them, but with each feature as a number in the file's list."""

    features: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray
    successors: np.ndarray
    tree_ends: np.ndarray  # for each tree, the number of the next one's root


def read_xml(path: StrPath) -> Cascade:
    """Read a cascade, or raise an error that says why the file cannot be used."""
    if not os.path.isfile(path):
        raise InputError(f"{path}: no such file")
    if os.path.getsize(path) > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB, too large for a cascade")
    try:
        root = ElementTree.parse(path).getroot()[0]
        _check_supported(root, path)
        return _read_cascade(root)
    except InputError:
        raise
    except (ElementTree.ParseError, OSError, LookupError, ValueError, OverflowError) as fault:
        raise InputError(
            f"{path}: damaged, cut off or not an OpenCV cascade ({fault}); download it again"
        ) from fault


def _check_supported(root: Element, path: StrPath) -> None:
    if root.get("type_id") == "opencv-haar-classifier":
        raise InputError(
            f"{path}: a cascade in the format of OpenCV 1; use a copy that came with OpenCV 3 or 4"
        )
    feature_type = " ".join(_words(root, "featureType"))
    if feature_type != "HAAR":
        raise InputError(f"{path}: a cascade of {feature_type} features; use one of Haar features")


def _read_cascade(root: Element) -> Cascade:
    """Flatten the file's trees into one list of nodes, each with a copy of its feature."""
    features = _read_features(root.findall("features/_/rects"))
    tilted_flags = [int(feature.findtext("tilted") or 0) for feature in root.iterfind("features/_")]
    is_tilted = np.array(tilted_flags) != 0
    stages = root.findall("stages/_")
    if not stages:
        raise ValueError("it has no stage")
    trees_by_stage = [stage.findall("weakClassifiers/_") for stage in stages]
    nodes = _read_trees([tree for trees in trees_by_stage for tree in trees], len(features))
    trees_so_far = np.cumsum([len(trees) for trees in trees_by_stage])
    stage_thresholds = [float(_words(stage, "stageThreshold")[0]) for stage in stages]
    return Cascade(
        window=(int(_words(root, "width")[0]), int(_words(root, "height")[0])),
        min_contrast=OPENCV_MIN_CONTRAST,
        chained=False,
        rectangles=features[nodes.features],
        thresholds=nodes.thresholds.astype(np.float32),
        votes=nodes.votes.astype(np.float32),
        successors=nodes.successors.astype(np.int32),
        stage_ends=np.append(0, nodes.tree_ends)[trees_so_far].astype(np.int32),
        stage_thresholds=np.array(stage_thresholds, np.float32) - OPENCV_THRESHOLD_SLACK,
        tilted=is_tilted[nodes.features].astype(np.uint8) if is_tilted.any() else None,
    )


def _read_trees(trees: list[Element], n_features: int) -> _Nodes:
    """Read the nodes of all weak classifiers at once."""
    numbers, n_numbers = _read_numbers(trees, "internalNodes")
    leaf_values, n_leaves = _read_numbers(trees, "leafValues")
    if (n_numbers % 4).any():
        raise ValueError("a node lacks one of its four numbers")
    rows = numbers.reshape(-1, 4)
    children, features, thresholds = rows[:, :2], rows[:, 2], rows[:, 3]
    n_nodes = n_numbers // 4
    tree_ends = np.cumsum(n_nodes)
    tree_of_node = np.repeat(np.arange(len(trees)), n_nodes)[:, None]
    has_feature = (features >= 0) & (features < n_features)
    has_child = (children < n_nodes[tree_of_node]) & (-children < n_leaves[tree_of_node])
    if not (has_feature.all() and has_child.all()):
        raise ValueError("a node names a feature or a child that is not there")

    children = children.astype(int)
    is_leaf = children <= 0
    first_leaves = (np.cumsum(n_leaves) - n_leaves)[tree_of_node]
    votes = np.where(is_leaf, leaf_values[first_leaves - children.clip(max=0)], 0)
    roots = (tree_ends - n_nodes)[tree_of_node]
    successors = np.where(is_leaf, tree_ends[tree_of_node], roots + children)
    return _Nodes(features.astype(int), thresholds, votes, successors, tree_ends)


def _read_numbers(parents: list[Element], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers in a child of each parent, end to end, and how many each has."""
    words_by_parent = [_words(parent, name) for parent in parents]
    numbers = np.fromiter(map(float, chain.from_iterable(words_by_parent)), float)
    return numbers, np.array([len(words) for words in words_by_parent], int)


def _read_features(rectangle_lists: list[Element]) -> np.ndarray:
    """Return the features as n × 3 × 5, with zeros where one has under three rectangles."""
    n_rectangles = np.array([len(rectangles) for rectangles in rectangle_lists], int)
    words = []
    for rectangles in rectangle_lists:
        words += [(rectangle.text or "").split() for rectangle in rectangles]
    rows = np.array(words, float).reshape(len(words), 5)
    fit_int32 = (abs(rows) < 2**31).all() and not (rows % 1).any()
    if not fit_int32 or (n_rectangles > 3).any():
        raise ValueError("a feature is not up to three rectangles with whole weights")
    features = np.zeros((len(rectangle_lists), 3, 5), np.int32)
    features[np.arange(3) < n_rectangles[:, None]] = rows
    return features


def _words(parent: Element, name: str) -> list[str]:
    """Return the words in the text of a child element that must be there."""
    words = parent.findtext(name, "").split()
    if not words:
        raise ValueError(f"{name} is missing")
    return words


def write_xml(cascade: Cascade, path: StrPath) -> None:
    """Write a cascade for OpenCV.

    OpenCV starts each stage's sum from zero, so a chained stage repeats all the trees before it.
    """
    trees_by_stage = []
    for end, size in zip(cascade.stage_ends, cascade.stage_sizes, strict=True):
        first = 0 if cascade.chained else end - size
        trees_by_stage.append(_tree_elements(cascade, first, end))

    document = Element("opencv_storage")
    root = SubElement(document, "cascade", type_id="opencv-cascade-classifier")
    width, height = cascade.window
    _add_children(root, stageType="BOOST", featureType="HAAR", height=height, width=width)
    _add_children(SubElement(root, "stageParams"), maxWeakCount=max(map(len, trees_by_stage)))
    _add_children(SubElement(root, "featureParams"), maxCatCount=0)
    _add_children(root, stageNum=len(cascade))
    stages = SubElement(root, "stages")
    for trees, threshold in zip(trees_by_stage, cascade.stage_thresholds, strict=True):
        stage = SubElement(stages, "_")
        threshold_text = f"{threshold + OPENCV_THRESHOLD_SLACK:.8e}"
        _add_children(stage, maxWeakCount=len(trees), stageThreshold=threshold_text)
        SubElement(stage, "weakClassifiers").extend(trees)
    root.append(_features_element(cascade))

    ElementTree.indent(document, " ")
    text = ElementTree.tostring(document, encoding="unicode")
    with atomic(path) as partial:
        partial.write_text(f'<?xml version="1.0"?>\n{text}\n', encoding="ascii")


def _features_element(cascade: Cascade) -> Element:
    """Return the list of features, which has one feature for each node."""
    features = Element("features")
    for node, rectangles in enumerate(cascade.rectangles.tolist()):
        feature = SubElement(features, "_")
        rectangle_list = SubElement(feature, "rects")
        for rectangle in rectangles:
            if any(rectangle):
                x, y, width, height, weight = rectangle
                SubElement(rectangle_list, "_").text = f"{x} {y} {width} {height} {weight}."
        if cascade.tilted is not None:
            _add_children(feature, tilted=cascade.tilted[node])
    return features


def _tree_elements(cascade: Cascade, first: int, end: int) -> list[Element]:
    """Divide the nodes from `first` up to `end` into trees, and return an element for each."""
    trees = []
    while first < end:
        tree_end = _end_of_tree(cascade, first)
        trees.append(_tree_element(cascade, first, tree_end))
        first = tree_end
    return trees


def _end_of_tree(cascade: Cascade, root: int) -> int:
    """Return the number of the first node after the tree that starts at `root`."""
    end = root + 1
    farthest_successor = cascade.successors[root].max()
    while farthest_successor > end:
        farthest_successor = max(farthest_successor, cascade.successors[end].max())
        end += 1
    return end


def _tree_element(cascade: Cascade, root: int, end: int) -> Element:
    node_words = []
    leaf_values: list[str] = []
    for node in range(root, end):
        for successor, vote in zip(cascade.successors[node], cascade.votes[node], strict=True):
            if successor < end:
                node_words.append(str(successor - root))
            else:
                node_words.append(str(-len(leaf_values)))
                leaf_values.append(f"{vote:.8e}")
        node_words += [str(node), f"{cascade.thresholds[node]:.8e}"]
    tree = Element("_")
    _add_children(tree, internalNodes=" ".join(node_words), leafValues=" ".join(leaf_values))
    return tree


def _add_children(parent: Element, **texts: object) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = str(text)
