"""Finding a pretrained model, and the exact version of it, without loading it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from wordwood.errors import InputError

FOLDER_REVISION = "sha256:"  # starts the revision of a model in a folder


@dataclass(frozen=True)
class Network:
    model: str  # a name on the Hugging Face hub, or a folder
    revision: str  # the hub's commit, or a digest of the folder's files
    n_features: int


def require_extra() -> None:
    if not all(find_spec(name) for name in ("torch", "transformers")):
        raise InputError(
            "features.encoding: pretrained needs PyTorch and transformers; "
            "run `pip install '.[pretrained]'` in wordwood's checkout"
        )


@cache
def find_network(model: str, revision: str) -> Network:
    require_extra()
    folder = Path(model).expanduser()
    if folder.is_dir():
        config, model, revision = folder / "config.json", str(folder.resolve()), digest(folder)
    else:
        from huggingface_hub import hf_hub_download

        try:
            config = Path(hf_hub_download(model, "config.json", revision=revision))
        except Exception as fault:  # its type depends on the hub client's HTTP library
            raise InputError(
                f"features.model: {model} is not a folder, and its revision {revision} could not "
                f"be fetched from the Hugging Face hub ({fault}); check the name and the network"
            ) from fault
        revision = config.parent.name
    try:
        about = json.loads(config.read_bytes())
        about = about.get("vision_config", about)
        width = about.get("hidden_size") or about.get("num_features") or about["hidden_sizes"][-1]
    except (OSError, ValueError, LookupError, AttributeError) as fault:
        raise InputError(
            f"features.model: {config} does not describe a vision model of transformers "
            f"({fault!r}); name one such as facebook/dinov2-small"
        ) from fault
    return Network(model, revision, int(width))


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
        with path.open("rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return FOLDER_REVISION + total.hexdigest()
