"""A pretrained network's embedding of the image. It needs the `pretrained` extra."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from wordwood.errors import InputError
from wordwood.features.encoder import Encoder
from wordwood.features.hub import FOLDER_REVISION, Network, digest, require_extra
from wordwood.features.scaling import resized
from wordwood.store import State

# Processors scale the short side up and then crop, so a sliver would become a huge image.
MAX_ASPECT = 16


class Pretrained(Encoder):
    """The class token of a transformer that has one; otherwise the mean of the last layer."""

    encoding = "pretrained"
    threaded_from = 0

    def __init__(self, network: Network) -> None:
        self.network, self.n_features = network, network.n_features
        self.colour, self.max_side, self.dtype = True, 1024, np.dtype(np.float32)

    def chunks(self, images: Sequence[np.ndarray], threads: int = 1) -> Iterator[np.ndarray]:
        _load(self.network)
        import torch

        # One image a pass, on one thread: batching and torch's own threads both change the sums.
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield from super().chunks(images, threads)
        finally:
            torch.set_num_threads(before)

    def row(self, image: np.ndarray) -> np.ndarray:
        processor, model, has_class_token = _load(self.network)
        import torch
        from PIL import Image

        longest = MAX_ASPECT * min(image.shape[:2])
        image = resized(image, (min(image.shape[0], longest), min(image.shape[1], longest)))
        with torch.inference_mode():
            pixels = processor(images=Image.fromarray(image), return_tensors="pt")["pixel_values"]
            last = model(pixel_values=pixels).last_hidden_state[0]
        if last.ndim == 3:
            row = last.mean(dim=(1, 2))
        else:
            row = last[0] if has_class_token else last.mean(dim=0)
        if len(row) != self.n_features:
            raise InputError(
                f"features.model: {self.network.model} gives {len(row)} values an image, but its "
                f"config.json says {self.n_features}; use another model"
            )
        return row.numpy().copy()

    def settings(self) -> dict[str, Any]:
        return {"model": self.network.model, "revision": self.network.revision}

    def state(self) -> State:
        return {"encoding": self.encoding, **asdict(self.network)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        if not isinstance(width := state["n_features"], int) or width < 1:
            raise ValueError(f"n_features is {width!r}")
        return cls(Network(str(state["model"]), str(state["revision"]), width))


@cache
def _load(network: Network) -> tuple[Any, Any, bool]:
    require_extra()
    import torch
    from transformers import AutoImageProcessor, AutoModel

    options: dict[str, Any] = {"trust_remote_code": False}
    if not network.revision.startswith(FOLDER_REVISION):
        options["revision"] = network.revision
    elif digest(Path(network.model)) != network.revision:
        raise InputError(
            f"{network.model}: the network that this classifier was trained with has changed or "
            "moved; put it back, or train again"
        )
    try:
        # Left to choose, it would resize differently wherever torchvision is installed.
        processor = AutoImageProcessor.from_pretrained(network.model, backend="pil", **options)
        # Other weight files are pickles.
        model = AutoModel.from_pretrained(network.model, use_safetensors=True, **options)
    except (OSError, ValueError, ImportError) as fault:
        raise InputError(
            f"features.model: cannot load {network.model} ({fault}); it needs safetensors weights "
            "and an image processor"
        ) from fault
    model = getattr(model, "vision_model", model).to(torch.float32).eval()
    names = [name for name, _ in model.named_parameters()]
    return processor, model, any("cls_token" in n or "class_embedding" in n for n in names)
