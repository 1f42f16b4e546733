"""A pretrained network's embedding of the whole image, by ONNX Runtime."""

import math
from functools import cached_property
from importlib import import_module
from typing import Any, Self

import numpy as np
import onnxruntime
from PIL import Image

from wordwood.errors import InputError
from wordwood.features.encoder import Encoder
from wordwood.store import State

SETTINGS = ("model", "revision", "size", "precision", "pooling")
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}


class Pretrained(Encoder):
    """One image a pass, on one thread: batches and the runtime's own threads change the sums."""

    encoding = "pretrained"
    threaded_from = 0
    colour, dtype = True, np.dtype(np.float32)

    def __init__(self, state: State) -> None:
        self.stored = {
            key: state[key] for key in (*SETTINGS, "graph", "height", "width", "colours")
        }
        self.shape, self.n_features = (state["height"], state["width"]), state["n_features"]
        self.colours = state["colours"].astype(np.float32)
        if not all(1 <= side <= 4096 for side in self.shape) or len(self.colours) != 4:
            raise ValueError("the network's input is not valid")
        self.max_side = 2 * max(self.shape)  # a JPEG's short side is then seldom reduced below it

    @classmethod
    def tried(cls, state: State) -> Self:
        """Of a state without `n_features`, which running the network shows."""
        encoder = cls(state | {"n_features": 0})
        picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
        first, second = encoder.row(picture), encoder.row(picture)
        if not np.array_equal(first, second):
            raise InputError("gives another answer at each call, or one that is not a number")
        encoder.n_features = len(first)
        return encoder

    @cached_property
    def session(self) -> onnxruntime.InferenceSession:
        return session_of(self.stored["graph"])

    def row(self, image: np.ndarray) -> np.ndarray:
        picture = Image.fromarray(image).resize(self.shape[::-1], Image.Resampling.BICUBIC, None, 3)
        if self.session.get_inputs()[0].type == "tensor(uint8)":  # it scales them itself
            own = picture if self.colours.shape[1] == 3 else picture.convert("L")
            return self.embedded(np.atleast_3d(np.asarray(own)))
        return self.embedded(np.asarray(picture, np.float32) @ self.colours[:3] + self.colours[3])

    def embedded(self, pixels: np.ndarray) -> np.ndarray:
        """Of height × width × channels values as the network takes them."""
        given, outputs = self.session.get_inputs()[0], self.session.get_outputs()
        output = max(outputs, key=lambda own: own.name == "last_hidden_state").name
        channels_first = input_of(self.session)[0]
        batch = (pixels.transpose(2, 0, 1) if channels_first else pixels)[None]
        try:
            (found,) = self.session.run(
                [output], {given.name: batch.astype(_TYPES[given.type], "C")}
            )
        except Exception as fault:  # the runtime's types have no common base
            raise InputError(
                f"the network fails on a picture of {pixels.shape}: {fault}"
            ) from fault
        last = found[0].astype(np.float32)
        if last.ndim == 3:  # a map of features
            last = np.moveaxis(last, 0, 2) if channels_first else last
            return last.reshape(-1, last.shape[2]).mean(axis=0)
        return self._pooled(last) if last.ndim == 2 else last.ravel()

    def _pooled(self, tokens: np.ndarray) -> np.ndarray:
        """The class token, if there is one, stands first. The patches are a grid, and last."""
        square = self.shape[0] == self.shape[1]
        others = len(tokens) - math.isqrt(len(tokens)) ** 2 if square else len(tokens) % 2
        mean = tokens[others:].mean(axis=0)
        pooled = {"class": tokens[0], "mean": mean, "both": np.concatenate([tokens[0], mean])}
        return pooled[self.stored["pooling"]] if others else mean

    def __getstate__(self) -> State:
        return {key: value for key, value in vars(self).items() if key != "session"}

    def settings(self) -> dict[str, Any]:
        return {key: self.stored[key] for key in SETTINGS}

    def state(self) -> State:
        return {"encoding": self.encoding, "n_features": self.n_features} | self.stored

    @classmethod
    def from_state(cls, state: State) -> Self:
        if not isinstance(width := state["n_features"], int) or width < 1:
            raise ValueError(f"n_features is {width!r}")
        if "graph" not in state:
            return import_module("wordwood.features.networks.version1").NamedNetwork.from_state(
                state
            )
        return cls(state)


def session_of(graph: np.ndarray) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its faults are raised, too
    try:
        return onnxruntime.InferenceSession(graph.tobytes(), options, ["CPUExecutionProvider"])
    except Exception as fault:
        raise InputError(f"ONNX Runtime cannot load the network: {fault}") from fault


def input_of(session: onnxruntime.InferenceSession) -> tuple[bool, int, list[int | None]]:
    """(whether the channels come first, how many there are, the height and width if fixed)"""
    given = session.get_inputs()
    if len(given) != 1 or len(given[0].shape) != 4 or given[0].type not in _TYPES:
        found = ", ".join(f"{own.name} {own.shape} of {own.type}" for own in given)
        raise InputError(f"the network has to take just a batch of pictures, and takes {found}")
    shape = [side if isinstance(side, int) and side > 0 else None for side in given[0].shape[1:]]
    first = shape[0] in (1, 3) or shape[2] not in (1, 3)
    return first, (shape[0] if first else shape[2]) or 3, shape[1:] if first else shape[:2]
