"""A stored file is whole or absent, and any damage to it is found."""

import resource
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import wordwood
from wordwood.checksums import SEALED_FROM
from wordwood.files import writing


@pytest.fixture
def model(tmp_path):
    rows = np.random.default_rng(0).normal(size=(300, 4))
    wordwood.RandomForestClassifier(20).fit(rows, np.arange(300) % 3).save(tmp_path / "model.h5")
    return tmp_path / "model.h5"


def test_any_flipped_bit_is_found(model):
    content = model.read_bytes()
    rng = np.random.default_rng(0)
    for place in rng.integers(SEALED_FROM, len(content), 300):
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        path = model.with_name(f"{place}.h5")
        path.write_bytes(flipped)
        with pytest.raises(wordwood.InputError, match=r"damaged|newer"):
            wordwood.load(path)


@pytest.mark.parametrize("room", [600, 9_000, 30_000])
def test_export_to_a_full_disk_says_so_and_keeps_the_earlier_file(model, room):
    target = model.with_name("out.h5")
    target.write_text("earlier")
    code = f"""
import resource, sys
from wordwood.commands.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
sys.exit(main(sys.argv[1:]))"""
    command = [sys.executable, "-B", "-c", code, "export", model, target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "out.h5" in done.stderr
    assert target.read_text() == "earlier" and not list(model.parent.glob(".*"))


def test_a_write_that_failed_unnoticed_leaves_no_file(tmp_path):
    """h5py only prints an error that it meets while it closes a dataset."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=r"a\.h5"), writing(tmp_path / "a.h5") as stream:
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
        try:
            with suppress(OSError):
                stream.write(bytes(1 << 20))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        stream.write(b"There is room again.")
    assert not list(tmp_path.iterdir())
