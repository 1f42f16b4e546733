"""Runs a graph in ONNX Runtime."""

from typing import NamedTuple

import numpy as np
import onnxruntime

from wordwood.errors import InputError
from wordwood.features.networks.external_data import external_files

# A graph that has this entry in its metadata gives a picture the same bits in any batch. The value
# is the number of pictures that run fastest together.
BATCH_SIZE_KEY = "wordwood.batch_size"
_INPUT_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(uint8)": np.uint8,
}


class ImageInput(NamedTuple):
    """What a graph declares about its input. A length is None where any will do."""

    name: str
    dtype: type
    channels_first: bool
    channels: int | None
    height: int | None
    width: int | None


class ImageSession:
    """A loaded graph that takes images. It is safe to call from several threads."""

    def __init__(self, graph: bytes, is_checked: bool = False) -> None:
        self._session = open_session(graph, is_checked)
        self.input = _image_input(self._session)
        names = [output.name for output in self._session.get_outputs()]
        self.output_name = "last_hidden_state" if "last_hidden_state" in names else names[0]
        # Other graphs take one picture at a time, as a batch may change the order of their sums.
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.batch_size = int(metadata.get(BATCH_SIZE_KEY, 1))

    def run(self, *pictures: np.ndarray) -> np.ndarray:
        """Return the output for a batch of pictures, each of height × width × channels."""
        batch = np.stack(pictures)
        if self.input.channels_first:
            batch = batch.transpose(0, 3, 1, 2)
        batch = np.ascontiguousarray(batch, self.input.dtype)
        try:
            (output,) = self._session.run([self.output_name], {self.input.name: batch})
            return np.asarray(output, np.float32)
        except Exception as fault:  # the runtime's errors have no common base class
            raise InputError(
                f"the network fails on a picture of {pictures[0].shape}: {fault}"
            ) from fault


def open_session(graph: bytes, is_checked: bool = False) -> onnxruntime.InferenceSession:
    """Load a graph to run on one thread, so that its results do not depend on the core count.

    `is_checked` says that the graph has already passed `check_self_contained`.
    """
    if not is_checked:
        check_self_contained(graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, so they need no log
    options.add_session_config_entry("session.load_model_format", "ONNX")  # as it was checked
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as fault:
        raise InputError(f"ONNX Runtime cannot load the network: {fault}") from fault


def check_self_contained(graph: bytes) -> None:
    """Refuse a graph that names other files, which the runtime would seek in the current folder."""
    files = external_files(graph)
    if files:
        raise InputError(
            f"the network would read weights from the external file {files[0]!r}, and a stored "
            "network has to hold all its weights; train the model again"
        )


def _image_input(session: onnxruntime.InferenceSession) -> ImageInput:
    inputs = session.get_inputs()
    if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _INPUT_TYPES:
        described = ", ".join(f"{item.name} {item.shape} of {item.type}" for item in inputs)
        raise InputError(f"the network has to take just a batch of pictures, and takes {described}")
    (images,) = inputs
    lengths = [n if isinstance(n, int) and n > 0 else None for n in images.shape[1:]]
    channels_first = lengths[0] in (1, 3) or lengths[2] not in (1, 3)
    if channels_first:
        channels, height, width = lengths
    else:
        height, width, channels = lengths
    dtype = _INPUT_TYPES[images.type]
    return ImageInput(images.name, dtype, channels_first, channels, height, width)
