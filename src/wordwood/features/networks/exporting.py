"""Exports a network of transformers or timm to ONNX. It needs the `pretrained` extra."""

import inspect
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from PIL import Image

from wordwood.errors import InputError


def exported(folder: Path, size: int | None) -> tuple[onnx.ModelProto, int, np.ndarray]:
    """(its graph, the side of its input, its colour map), at its own size unless one is given."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            options = {"use_safetensors": True, "trust_remote_code": False, "dtype": torch.float32}
            whole = transformers.AutoModel.from_pretrained(folder, **options)
            network = getattr(whole, "vision_model", whole)
            own_size, colours = _probed(processor_of(folder), network.config)
            size = size or own_size
            layer, example = _LastLayer(network, size != own_size), torch.zeros(1, 3, size, size)
            graph = torch.onnx.export(layer.eval(), (example,), dynamo=True, verbose=False)
            return graph.model_proto, size, colours
    except Exception as fault:  # each architecture fails in its own way
        cause = " ".join(str(fault.__cause__ or fault).split())[:300]
        raise InputError(f"cannot be exported as a network of images: {cause}") from fault


def processor_of(folder: Path) -> Any:
    """Left to choose, it would resize differently wherever torchvision is installed."""
    options = {"backend": "pil", "trust_remote_code": False}
    return transformers.AutoImageProcessor.from_pretrained(folder, **options)


def _probed(processor: Any, config: Any) -> tuple[int, np.ndarray]:
    """Plain pictures show a processor's size, and its scaling and order of the colours."""
    plain = [Image.new("RGB", (256, 256), colour) for colour in ("red", "lime", "blue", "black")]
    pixels = np.array(processor(images=plain, return_tensors="pt")["pixel_values"])
    if pixels.ndim == 3:  # SigLIP 2's are patches
        size, values = round(config.num_patches**0.5) * config.patch_size, pixels[:, 0, :3]
    else:
        size, values = pixels.shape[-1], pixels[:, :, pixels.shape[-2] // 2, pixels.shape[-1] // 2]
    return size, np.vstack([(values[:3] - values[3]) / 255, values[3]])


class _LastLayer(torch.nn.Module):
    def __init__(self, network: Any, resized: bool) -> None:
        super().__init__()
        self.network, self.kind = network, network.config.model_type
        adapts = "interpolate_pos_encoding" in inspect.signature(network.forward).parameters
        self.options: dict[str, Any] = (
            {"interpolate_pos_encoding": True} if resized and adapts else {}
        )
        if self.kind == "vit_mae":  # left alone, it hides a random three quarters of the picture
            network.config.mask_ratio = 0.0

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        network, options = self.network, self.options
        if self.kind == "vit_mae":
            count = (pixels.shape[-1] // network.config.patch_size) ** 2
            options = options | {"noise": torch.arange(count, dtype=torch.float32)[None]}
        if self.kind != "siglip2_vision_model":
            return network(pixel_values=pixels, **options).last_hidden_state
        # It takes pictures of any shape, cut into patches. A square needs no mask.
        side, embeddings = network.config.patch_size, network.embeddings
        patches = pixels[0].unfold(1, side, side).unfold(2, side, side).permute(1, 2, 3, 4, 0)
        tokens = embeddings.patch_embedding(patches.reshape(1, -1, 3 * side**2))
        encoded = network.encoder(inputs_embeds=tokens + embeddings.position_embedding.weight)
        return network.post_layernorm(encoded.last_hidden_state)
