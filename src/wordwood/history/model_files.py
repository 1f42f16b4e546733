"""Writes a history's models without their network, which is most of a model and seldom changes.

`models/shared_networks.py` reads such a file. A *whole copy* of one holds the network again, and
names the file that it was made from by its checksum.
"""

import shutil
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from wordwood.checksums import are_sealed_copies, bytes_checksum, file_checksum, seal
from wordwood.errors import InputError
from wordwood.files import copy, writing
from wordwood.models.saved import MODEL
from wordwood.models.shared_networks import (
    GRAPH,
    GRAPH_CHECKSUM,
    map_states,
    network_path,
    read_network,
)
from wordwood.store import State, get

LEAST_SHARED_BYTES = 1 << 20  # A smaller network stays in its model.
_COPY_OF = "copy_of"
_README = """\
The models in this folder share the pretrained network in networks/. They work here, and wherever
you copy this whole folder. To take one model elsewhere, write it as a file that works alone:

    wordwood export MODEL.h5 FILE.h5
"""


def write_sharing_networks(state: State, path: Path, history: Path) -> None:
    """Write a model into a scratch folder of `history`, and its networks into their own."""

    def without_network(part: State) -> State:
        if GRAPH in part and part[GRAPH].nbytes >= LEAST_SHARED_BYTES:
            part[GRAPH_CHECKSUM] = _store_network(part.pop(GRAPH), history, path.parent)
        return part

    MODEL.write(path, map_states(without_network, state))


def restore_networks(whole_copy: Path, history: Path, scratch: Path) -> None:
    """Store a whole copy's networks in the history again, in case they were lost."""
    with MODEL.open(whole_copy) as file:
        graphs = [get(group[GRAPH]) for group in _groups(file) if GRAPH in group]
    for graph in graphs:
        if graph.nbytes >= LEAST_SHARED_BYTES:
            _store_network(graph, history, scratch)


def shared_networks(model: Path) -> dict[str, str]:
    """Return the checksum of each network that a model shares, by the group that lacks it."""
    with MODEL.open(model) as file:
        lacking = [group for group in _groups(file) if GRAPH_CHECKSUM in group.attrs]
        return {group.name: group.attrs[GRAPH_CHECKSUM] for group in lacking}


def has_its_networks(model: Path) -> bool:
    """Tell whether a model is sound, and any network that it shares is too."""
    try:
        for checksum in shared_networks(model).values():
            read_network(model, checksum)
    except InputError:
        return False
    return True


def write_whole_copy(model: Path, target: Path) -> None:
    """Copy a model as a file that works alone."""
    checksums = shared_networks(model)
    if not checksums:
        copy(model, target)
        return
    with model.open("rb") as source, writing(target) as stream:
        shutil.copyfileobj(source, stream)
        with h5py.File(stream, "r+") as file:
            for group, checksum in checksums.items():
                file[group][GRAPH] = read_network(model, checksum)
                del file[group].attrs[GRAPH_CHECKSUM]
            file.attrs[_COPY_OF] = file_checksum(model)
        seal(stream)


def is_whole_copy(candidate: Path, model: Path) -> bool:
    """Tell whether both files are sound, and the first is a copy of the model that works alone."""
    if not has_its_networks(model):
        return False
    if shared_networks(model):
        return _copied_checksum(candidate) == file_checksum(model)
    return are_sealed_copies(candidate, model)


def model_checksum(model: Path) -> str:
    """Return a checksum that a model's file has in common with its whole copies."""
    return _copied_checksum(model) or file_checksum(model)


def _copied_checksum(model: Path) -> str | None:
    """Return the checksum of the file that this one is a sound whole copy of, if there is one."""
    with suppress(InputError), MODEL.open(model) as file:
        return file.attrs.get(_COPY_OF)
    return None


def _store_network(graph: np.ndarray, history: Path, scratch: Path) -> str:
    """Write a network's file unless a sound one is there, and return its checksum."""
    checksum = bytes_checksum(graph.data)
    path = network_path(history, checksum)
    if not path.is_file() or file_checksum(path) != checksum:
        (history / "README.txt").write_text(_README)
        (scratch / path.name).write_bytes(graph.data)
        path.parent.mkdir(exist_ok=True)
        (scratch / path.name).replace(path)
    return checksum


def _groups(file: h5py.File) -> list[h5py.Group]:
    """List the groups within a file. No link to another file is followed."""
    names: list[str] = []
    file.visit(names.append)
    return [file[name] for name in names if isinstance(file[name], h5py.Group)]
