"""Finding a pretrained network's files, and their exact version."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from wordwood.errors import InputError

OWN_REVISION = "sha256:"  # starts the revision of a network in a folder or file
PATIENCE = 10  # seconds, for the hub's first answer
_FILES = [
    "*config.json",
    "model.safetensors",
    "model-*.safetensors",
    "model.safetensors.index.json",
]


@dataclass(frozen=True)
class Network:
    """Its fields are the keys of the same names in the `features` section."""

    model: str
    revision: str
    size: int | str
    precision: str
    pooling: str

    def pinned(self) -> "Network":
        _, model, revision = locate(self.model, self.revision)
        return replace(self, model=model, revision=revision)


@cache
def locate(model: str, revision: str) -> tuple[Path, str, str]:
    """(its folder or .onnx file, its name, the hub's commit or a digest), fetched if need be."""
    path = Path(model).expanduser()
    if path.is_dir():
        files = [*path.glob("*.json"), *path.glob("*.safetensors")]
    elif path.suffix.lower() == ".onnx":
        if not path.is_file():
            raise InputError(f"features.model: {model}: no such file")
        files = [own for own in path.parent.iterdir() if own.name.startswith(path.name)]
        files += filter(None, [preprocessing_of(path)])
    else:
        folder = _fetched(model, revision)
        return folder, model, folder.name
    return path, str(path.resolve()), _digest(files)


def preprocessing_of(path: Path) -> Path | None:
    """In a network's folder, or beside its file; the hub keeps those in a subfolder `onnx`."""
    folders = (
        [path] if path.is_dir() else path.absolute().parents[: 1 + (path.parent.name == "onnx")]
    )
    return next(filter(Path.is_file, (own / "preprocessor_config.json" for own in folders)), None)


def _fetched(model: str, revision: str) -> Path:
    """What is in the hub client's cache is used without asking the hub."""
    import huggingface_hub as hub

    try:
        config = hub.try_to_load_from_cache(model, "config.json", revision=revision)
        if isinstance(config, str) and _has_weights(folder := Path(config).parent):
            return folder
        # A download would try again for minutes.
        address = hub.hf_hub_url(model, "config.json", revision=revision)
        hub.get_hf_file_metadata(address, timeout=PATIENCE)
        folder = Path(hub.snapshot_download(model, revision=revision, allow_patterns=_FILES))
    except Exception as fault:  # its type depends on the hub client's HTTP library
        cause = str(fault).strip().partition("\n")[0] or type(fault).__name__
        raise InputError(
            f"features.model: {model} is not a folder, is not cached, and could not be fetched "
            f"from the Hugging Face hub ({cause}); check the name and the network"
        ) from fault
    if not _has_weights(folder):
        raise InputError(
            f"features.model: {model} has no safetensors weights, and other weight files can run "
            "code; convert them, and name that folder"
        )
    return folder


def _has_weights(folder: Path) -> bool:
    """Not while a download that was cut off lacks some."""
    shards = list(folder.glob("model-*-of-*.safetensors"))
    whole = bool(shards) and len(shards) == int(shards[0].stem.rpartition("-")[2])
    return whole or (folder / "model.safetensors").is_file()


def _digest(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return OWN_REVISION + total.hexdigest()
