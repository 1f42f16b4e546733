"""Reduced copies of large JPEG photos, kept by the survey so that no job decodes those again.

A preview holds the decoder's own luma and chroma, so it gives the very pixels that decoding the
file at that size does. It is named by the file's checksum, and is safe to delete.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import PIL
import xxhash
from PIL import Image

from wordwood.datasets.decoding import (
    jpeg_reduction,
    least_jpeg_size,
    open_image_file,
    open_jpeg,
    orientation_of,
    turn_upright,
)
from wordwood.datasets.rasters import MAX_PIXELS
from wordwood.datasets.reading import Reading
from wordwood.files import atomic
from wordwood.home import SURVEYS

FOLDER = SURVEYS / "previews"
SIDE = 336  # the least longest side: enough for the default features, and for the network
_SHORT_SIDE = SIDE * 3 // 4
LEAST_PIXELS = 2_000_000
_WRITING = threading.Lock()
# A preview's file holds this header, the pixels, and a hash of both.
_HEADER = np.dtype([("size", "<i4", 2), ("shape", "<i4", 2), ("seconds", "<f8")])
_HASH_BYTES = 8


class Preview(NamedTuple):
    """A photo at the reduced size at which the JPEG decoder gave it."""

    picture: Image.Image  # upright, in the mode YCbCr
    size: tuple[int, int]  # of the photo, before it was turned upright
    seconds: float  # that decoding it took

    @property
    def upright_size(self) -> tuple[int, int]:
        """The width and height of the photo once it is upright."""
        is_landscape = self.picture.width >= self.picture.height
        was_landscape = self.size[0] >= self.size[1]
        return self.size if is_landscape == was_landscape else self.size[::-1]

    def serves(self, max_side: int | None) -> bool:
        """Tell whether decoding the photo for this `max_side` would give the preview's size."""
        return jpeg_reduction(self.size, max_side) == jpeg_reduction(self.size, SIDE)

    def pixels(self, colour: bool) -> np.ndarray:
        """Return the grey or RGB pixels."""
        if not colour:
            return np.array(self.picture.getchannel(0))
        luma, blue, red = (np.asarray(channel, np.int32) for channel in self.picture.split())
        blue = blue - 128
        red = red - 128
        # These are libjpeg's formulas, with 16 binary places. Pillow's own round differently.
        offsets = (91881 * red, -22554 * blue - 46802 * red, 116130 * blue)
        rgb = np.empty((*luma.shape, 3), np.uint8)
        for channel, offset in enumerate(offsets):
            rgb[..., channel] = (luma + ((offset + 32768) >> 16)).clip(0, 255)
        return rgb

    def save(self, checksum: int) -> None:
        """Store the preview of the file that has this checksum."""
        header = np.array((self.size, self.picture.size, self.seconds), _HEADER)
        data = header.tobytes() + self.picture.tobytes()
        # Copies share a name, and threads must not share a file.
        with _WRITING, atomic(_path(checksum)) as partial:
            partial.write_bytes(data + xxhash.xxh3_64_digest(data))


def applies(reading: Reading) -> bool:
    """Tell whether photos that are read in this way can have previews."""
    return reading.version > 1 and not (reading.has_bands or reading.crop)


def can_stand_in(path: str, preview: Preview | None, least_side: int) -> bool:
    """Tell whether a file is a JPEG so large that a study may use an eighth of its size instead.

    Both sides of that eighth have at least `least_side` pixels. The answer is the same whether or
    not the file's `preview` is at hand.
    """
    if preview:
        size = preview.size
    else:
        with open_image_file(path) as stream:
            jpeg = open_jpeg(stream)
        if not jpeg:
            return False
        size = jpeg.size
    return max(size) >= 8 * SIDE and min(size) >= 8 * max(least_side, _SHORT_SIDE)


def decode(image: Any, stream: BinaryIO) -> Preview | None:
    """Return the preview of a JPEG that was just opened, if it is large and of luma and chroma.

    The stream is left at the start of the compressed pixels.
    """
    started = time.thread_time()
    size = image.size
    start_of_pixels = stream.tell()
    # A JPEG stores RGB directly if Adobe's marker says so, or if its first component is named R.
    stores_rgb = image.info.get("adobe_transform") == 0 or image.layer[0][0] == ord("R")
    if image.mode != "RGB" or stores_rgb or not LEAST_PIXELS <= size[0] * size[1] <= MAX_PIXELS:
        return None
    image.draft("YCbCr", least_jpeg_size(size, SIDE))
    image.load()
    stream.seek(start_of_pixels)
    picture = turn_upright(image, orientation_of(image))
    return Preview(picture, size, time.thread_time() - started)


def recall(checksum: int) -> Preview | None:
    """Return the stored preview of the file with this checksum, unless it is absent or damaged."""
    with suppress(OSError, ValueError):
        data = _path(checksum).read_bytes()
        content = memoryview(data)[:-_HASH_BYTES]
        if xxhash.xxh3_64_digest(content) != data[-_HASH_BYTES:]:
            return None
        size, shape, seconds = np.frombuffer(data, _HEADER, 1)[0].tolist()
        picture = Image.frombytes("YCbCr", tuple(shape), content[_HEADER.itemsize :])
        return Preview(picture, tuple(size.tolist()), seconds)
    return None


def _path(checksum: int) -> Path:
    return FOLDER / PIL.__version__ / f"{checksum % 256:02x}" / f"{checksum:016x}"
