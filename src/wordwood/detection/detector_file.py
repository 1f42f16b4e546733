"""The HDF5 file of a detector. OpenCV's cascades need none of this, nor the import of h5py."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from wordwood.checksums import is_intact
from wordwood.files import StrPath
from wordwood.store import Format, State, get, open_hdf5, refuse_other_formats

DETECTOR = Format("detector", 2)


@contextmanager
def stored_state(path: StrPath) -> Iterator[State]:
    """Give what a file holds. An error inside the block is reported as damage to the file."""
    with DETECTOR.open(path) as file:
        state = get(file)
        yield state | {"about": json.loads(state["about"])}


def write_state(path: StrPath, state: State) -> None:
    refuse_other_formats(path)
    DETECTOR.write(path, state | {"about": json.dumps(state["about"])})


def holds_detector(path: StrPath) -> bool:
    """Tell whether an HDF5 file is an intact detector. Any other file raises an OSError."""
    with open_hdf5(path) as file:
        return is_intact(path) and file.attrs.get("format") == f"wordwood {DETECTOR.name}"
