"""Ready features in every format, and the faults that are refused."""

import gzip
import hashlib
import struct
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from support import shared

from wordwood import InputError
from wordwood.datasets import arrays, attributes, vecs
from wordwood.datasets.vector_digests import row_digests
from wordwood.datasets.vectors import read_vectors
from wordwood.native import simd

COUNTS = np.random.default_rng(0).integers(0, 200, (30, 4))
LABELS = ["NA", "007", "é, 1"] * 10


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(arrays, "CHUNK_VALUES", 28)
    monkeypatch.setattr(vecs, "CHUNK_VALUES", 28)
    monkeypatch.setattr(attributes, "CHUNK_CELLS", 35)


def matrix(samples):
    chunks = list(read_vectors(samples))
    assert len({chunk.dtype for chunk in chunks}) == 1
    return np.concatenate(chunks)


def write(name, X, y=LABELS):
    if name.endswith(".npz"):
        save = np.savez_compressed if "packed" in name else np.savez
        save(name, X=np.asfortranarray(X) if "columns" in name else X, y=y)
    elif name.endswith(".h5"):
        with h5py.File(name, "w") as file:
            file.create_dataset("X", data=X, chunks=(4, 2) if "packed" in name else None)
            file["y"] = y
    elif name.endswith("vecs"):
        code = {"f": "f", "i": "i", "b": "B"}[name[-5]]
        Path(name).write_bytes(b"".join(struct.pack(f"<i{len(r)}{code}", len(r), *r) for r in X))
        Path(name[:-5] + "labels.txt").write_text("\n".join(y), encoding="utf-8")
    else:
        pd.DataFrame(X).assign(label=y).to_csv(name, sep="\t" if "tsv" in name else ",")
    return name


@pytest.mark.parametrize(
    "name",
    [
        *("v.npz", "packed.npz", "columns.npz", "v.h5", "packed.h5", "v.csv", "v.tsv.gz"),
        *("v.fvecs", "v.ivecs", "v.bvecs"),
    ],
)
def test_every_format_gives_the_rows_and_labels(plan, name):
    (split,) = plan(vectors=write(name, COUNTS))
    shuffled = split.train.samples.take(np.random.default_rng(0).permutation(24))
    for samples in (split.train.samples, split.test.samples, shuffled):
        assert matrix(samples).dtype == np.uint8
        assert np.array_equal(matrix(samples), COUNTS[samples.row])
        assert [samples.classes[t] for t in samples.targets] == [LABELS[r] for r in samples.row]
    assert plan(vectors=name)[0].table.path == split.table.path  # from the cache


@pytest.mark.parametrize(
    ("last", "dtype"),
    [(300, "u2"), (-1, "f4"), (0.5, "f4"), (0.1, "f8"), (2**24 + 1, "f8"), (1e300, "f8")],
)
def test_values_stay_exact(plan, last, dtype):
    X = np.vstack([COUNTS[:-1], [last] * 4])
    write("train.npz", COUNTS + 1)
    (split,) = plan(vectors={"train": "train.npz", "test": write("test.npz", X)})
    both = split.train.samples + split.test.samples
    assert matrix(both).dtype == dtype and np.array_equal(matrix(both)[30:], X)
    assert both.layout["signed"] == (last < 0) and split.train.samples.layout["dtype"] == "uint8"


@pytest.mark.parametrize("path", simd.available())
def test_a_digest_is_the_start_of_the_rows_sha256(path, monkeypatch):
    monkeypatch.setenv("WORDWOOD_SIMD", path)
    rng = np.random.default_rng(0)
    # These lengths end at every place in a block, and lie on both sides of hashlib's share.
    for n_features in [*range(1, 70), 255, 256, 1023, 1024]:
        counts = rng.integers(2**16, size=(19, n_features)).astype("<u2")
        for rows in (counts, counts + 0.5):
            expected = b"".join(hashlib.sha256(row.tobytes()).digest()[:8] for row in rows)
            assert row_digests(rows).tobytes() == expected


def test_equal_rows_have_one_digest_in_any_type():
    mixed = row_digests(np.array([[1, 0], [0.5, -0.0], [0, 1], [65537, 0]]))
    assert mixed[0] == row_digests(np.array([[1, 0]], np.uint8))[0]
    assert mixed[1] == row_digests(np.array([[0.5, 0]], np.float32))[0]
    assert len(set(mixed)) == 4


@pytest.mark.parametrize(
    ("name", "place"),
    [("v.npz", "row 20"), ("v.h5", "row 20"), ("v.fvecs", "row 20"), ("v.csv", "line 21")],
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_refused_by_row(plan, name, place, value):
    X = COUNTS.astype(float)
    X[19, 2] = value
    with pytest.raises(InputError, match=f"{name}, {place}: "):
        plan(vectors=write(name, X))


def test_ragged_and_mislabelled_input(plan):
    ragged = [row[: 3 if index == 11 else 4] for index, row in enumerate(COUNTS.tolist())]
    faults = {
        "row 12: cut off, or not of 4": write("a.fvecs", ragged),
        "29 labels for the 30 rows": write("b.ivecs", COUNTS, LABELS[1:]),
        "X is ragged": write("c.npz", np.array(ragged, object)),
        r"y has the shape \(29,\)": write("d.h5", COUNTS, LABELS[1:]),
        "row 3: the label 'nan'": write("e.npz", COUNTS, [0, 1, np.nan] * 10),
        "row 2: the label '' is empty": write("f.npz", COUNTS, ["a", "", "b"] * 10),
        r"astype\(str\)": write("g.npz", COUNTS, np.array(LABELS, object)),
        "line 4: the label 'n/a' is not a number": write("h.csv", COUNTS, [0.5, 2, "n/a"] * 10),
        "but training rows have 4": {
            "train": write("i.npz", COUNTS),
            "test": write("j.npz", COUNTS[:, :3]),
        },
    }
    for message, source in faults.items():
        with pytest.raises(InputError, match=message):
            plan(vectors=source)


@pytest.mark.parametrize("name", ["v.npz", "v.h5", "v.fvecs", "v.csv.gz"])
def test_cut_files_are_refused(plan, name):
    whole = Path(write(name, COUNTS)).read_bytes()
    for length in (0, 3, len(whole) // 2 + 1, len(whole) - 9):
        Path(name).write_bytes(whole[:length])
        with pytest.raises(InputError, match=name):
            plan(vectors=name)


def test_categories_and_a_numeric_target(plan):
    Path("train.csv").write_text(
        "Sales\n\nid;Colour;zip;size;Price\n1;red;10;1,5;2,5\n2;NA;20;1,234;3\n3;red;10;-2;4\n"
    )
    Path("test.csv").write_text("price,size,ZIP,colour\n7,0.25,20,green\n")
    settings = {"target": "price", "categorical": "zip", "ignore": "id"}
    (split,) = plan(vectors={"train": "train.csv", "test": "test.csv"}, **settings)
    train, test = split.train.samples, split.test.samples
    assert (train.classes, train.targets.tolist(), test.targets.tolist()) == ([], [2.5, 3, 4], [7])
    assert matrix(train).tolist() == [[0, 0, 1.5], [1, 1, 1.234], [0, 0, -2]]
    assert matrix(test).tolist() == [[2, 1, 0.25]]
    assert train.layout["categorical"] == [0, 1]
    assert train.layout["categories"] == [["red", "NA"], ["10", "20"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;label\n1,234;a\n", "line 2: `x` is '1,234'"),
        ("x;label\n1,5;a\n1.234;b\n", "line 3: `x` is '1.234'"),
        ("x;label\n999;a\n1.234;b\n", "line 3: `x` is '1.234'"),
        ("x,label\n1,a\n?,b\n", r"line 3: `x` is '\?'"),
        ("x,label\n$5,a\n", r"line 2: `x` is '\$5'"),
        ("label,x,y\na,1,2\nb,1\n", "line 3: `y` is empty"),
        ("x,class,target\n1,a,b\n", "just one label column"),
        ("1,2,a\n", "no header row"),
    ],
)
def test_ambiguous_tables_are_refused(plan, text, message):
    Path("t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        plan(vectors="t.csv")


def test_labels_that_look_alike_are_pointed_out(plan):
    (split,) = plan(vectors=write("t.csv", COUNTS, ["cat", "Cat.", "a", "A", "1", "1.0"] * 5))
    assert "The names 1, 1.0, cat, Cat. look alike, but are kept apart." in split.notes


def test_a_column_of_names_is_not_learnt_from(plan, monkeypatch):
    monkeypatch.setattr(attributes, "CHUNK_CELLS", 1000)
    pd.DataFrame({"name": [f"n{i}" for i in range(30)], "label": LABELS}).to_csv("t.csv")
    with pytest.raises(InputError, match=r"`name` is text that seldom repeats.*`ignore`"):
        plan(vectors="t.csv")


def test_housing_equals_what_pandas_reads(plan):
    path = shared("data/tables/housing.csv.gz")
    with gzip.open(path) as stream:
        expected = pd.read_csv(stream).to_numpy()
    train = plan(vectors=str(path), split={"train": 451, "order": "random"})[0].train.samples
    assert len(train) == 451
    assert np.array_equal(np.c_[matrix(train), train.targets], expected[train.row])


def write_sbow(path, rng, count):
    words = rng.integers(0, 1000, (count, 50), np.uint16)
    images = np.zeros((count, 1), [("ID", "O"), ("sbow", "O")])
    for row in range(count):
        images[row, 0] = (f"{path.stem}_{row}", {"x": rng.random(50), "word": words[row]})
    path.parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"image_sbow": images}, do_compression=True)
    return (words[:, :, None] == np.arange(1000)).sum(axis=1)


def test_ilsvrc(plan):
    rng, root = np.random.default_rng(0), Path("ilsvrc")
    wnids = ["n09", "n01", "n05"]  # by class number
    train = [
        write_sbow(root / f"train/{w}.sbow.mat", rng, n) for n, w in enumerate(sorted(wnids), 1)
    ]
    test = [write_sbow(root / f"test/test.000{n}.sbow.mat", rng, 2) for n in (1, 2)]
    write_sbow(root / "val/val.0001.sbow.mat", rng, 1)
    kit = root / "devkit-1.0/data"
    kit.mkdir(parents=True)
    synsets = [(number, wnid) for number, wnid in enumerate([*wnids, "n00"], 1)]
    savemat(
        kit / "meta.mat", {"synsets": np.array(synsets, [("ILSVRC2010_ID", "O"), ("WNID", "O")])}
    )
    (kit / "ILSVRC2010_validation_ground_truth.txt").write_text("3\n")
    (root / "ILSVRC2010_test_ground_truth.txt").write_text("1\n2\n3\n1\n")

    (split,) = plan(vectors={"ilsvrc2010": "ilsvrc"})
    assert split.train.samples.classes == ["n01", "n05", "n09"]
    assert split.train.samples.targets.tolist() == [0, 1, 1, 2, 2, 2]
    assert split.test.samples.targets.tolist() == [2, 0, 1, 2]
    assert np.array_equal(matrix(split.train.samples), np.vstack(train))
    assert np.array_equal(matrix(split.test.samples), np.vstack(test))
    (split,) = plan(vectors={"ilsvrc2010": "ilsvrc", "part": "val"})
    assert split.test.samples.targets.tolist() == [1]
    for gone, message in {
        "test/test.0002.sbow.mat": "4 labels for 2 images",
        "train/n05.sbow.mat": "no <WNID>.sbow.mat for n05",
        "devkit-1.0/data/meta.mat": "found no meta.mat",
    }.items():
        (root / gone).unlink()
        with pytest.raises(InputError, match=message):
            plan(vectors={"ilsvrc2010": "ilsvrc"})
