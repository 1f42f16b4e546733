"""Decodes an image file, however it was saved, to upright 8-bit pixels."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageStat, UnidentifiedImageError

from wordwood.datasets import deep_version1, dicom_headers, jpeg_xl
from wordwood.datasets.cropping import crop_box
from wordwood.datasets.origins import Origin
from wordwood.datasets.rasters import (
    MAX_PIXELS,
    Decoded,
    Raster,
    Unusable,
    check_size,
    from_array,
    upright,
)
from wordwood.datasets.reading import DEFAULT, FULL_SIZE, Reading
from wordwood.errors import InputError

# Only these are tried, as some of Pillow's other readers run programs or accept any bytes.
_USUAL_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF")
_RARER_FORMATS = ("TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000")  # whose readers are slow to import
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JPEG_END = b"\xff\xd9"
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A picture that is over so many times as long as it is wide is not reduced below this width.
_STRIP_ASPECT = 8
_STRIP_WIDTH = 32
# A picture is almost wholly transparent if its mean alpha is below this, and hardly any is opaque.
_FAINT_ALPHA = 26
_OPAQUE_ALPHA = 224
_FEW_OPAQUE = 0.005  # a share of the pixels
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels; shrink or tile it"
NEEDS_PYDICOM = (
    'a DICOM file, which needs pydicom; run `pip install ".[dicom]"` in a checkout of wordwood, '
    "or convert it to PNG or TIFF"
)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit would refuse a 200-megapixel photo


class UnreadableImage(InputError):
    """An image file cannot be read. `cause` is the message without the path."""

    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.cause}"


def read_image(
    path: str | os.PathLike[str],
    colour: bool = False,
    max_side: int | None = None,
    *,
    bands: Sequence[int] = (),
    alpha: str = "blend",
) -> np.ndarray:
    """Read the first picture in an image file, turned upright.

    Parameters
    ----------
    path : str or path-like
        The file, whose format is recognised by its content. DICOM needs the extra `dicom`.
    colour : bool, default=False
        Whether to return RGB and not grey.
    max_side : int or None, default=None
        Lets a JPEG be decoded faster, at a half, a quarter or an eighth of its size. Its longest
        side is never reduced below `max_side`. Other formats keep their size.
    bands : sequence of int, default=()
        The bands, channels or pages to read, counted from 1.
    alpha : {"blend", "ignore"}, default="blend"
        Whether transparent parts are blended onto white, or the alpha band is ignored.

    Returns
    -------
    ndarray of uint8
        The pixels, H × W for grey or H × W × 3 for RGB.
    """
    return np.ascontiguousarray(read_pixels(path, colour, max_side, Reading(tuple(bands), alpha)))


def read_pixels(
    path: str | os.PathLike[str], colour: bool, max_side: int | None, reading: Reading
) -> np.ndarray:
    """Do what `read_image` does, with a reading that may have been learnt from a dataset.

    With `FULL_SIZE`, the pixels are those that any other program decodes, and grey is computed from
    their colours. They may then be a turned or cropped view of a larger array.
    """
    in_full = max_side == FULL_SIZE

    def reduce(image: Image.Image) -> None:
        if in_full:
            return
        mode = "RGB" if colour or reading.bands else "L"
        # A crop is cut from the picture at its full size, so that it keeps all its detail.
        image.draft(mode, least_jpeg_size(image.size, None if reading.crop else max_side))

    with open_image_file(path) as stream:
        jpeg = open_jpeg(stream) if in_full and colour and not reading.has_bands else None
        pixels = _decode_into_array(jpeg, stream) if jpeg else None
        if pixels is not None:
            left, top, right, bottom = crop_box(reading.crop, pixels.shape[1], pixels.shape[0])
            return pixels[top:bottom, left:right]
        return as_array(decode(stream, reading, reduce, jpeg).picture, colour, reading)


def _decode_into_array(jpeg: Image.Image, stream: BinaryIO) -> np.ndarray | None:
    """Return the upright RGB pixels of a JPEG that was just opened, or None if it is unusual.

    They are Pillow's pixels, as the decoder is the same. But Pillow would take over twice as long
    on a large photo, since it copies them several times.
    """
    try:
        from imagecodecs import Jpeg8Error, jpeg8_decode
    except ImportError:  # An installation that only predicts needs no more than Pillow for JPEGs.
        return None

    check_size(jpeg.width, jpeg.height)
    start_of_pixels = stream.tell()
    stream.seek(0)
    data = stream.read()
    # This decoder would fill in the rest of a file that is cut off, which Pillow refuses.
    if jpeg.mode not in ("L", "RGB") or data.rfind(_JPEG_END, start_of_pixels) < 0:
        return None
    with suppress(Jpeg8Error):
        return upright(jpeg8_decode(data, outcolorspace="RGB"), orientation_of(jpeg))
    return None


def least_jpeg_size(size: tuple[int, int], max_side: int | None) -> tuple[int, int]:
    """Return the width and height below which a JPEG of this size must not be reduced."""
    width, height = size
    longest = max(size)
    side = min(max_side or longest, longest)
    if longest > _STRIP_ASPECT * min(size):
        side = min(longest, max(side, _STRIP_WIDTH * longest // min(size)))
    return max(1, width * side // longest), max(1, height * side // longest)


def jpeg_reduction(size: tuple[int, int], max_side: int | None) -> int:
    """Return the factor, 1, 2, 4 or 8, by which the decoder reduces a JPEG of this size."""
    least_width, least_height = least_jpeg_size(size, max_side)
    allowed = min(size[0] // least_width, size[1] // least_height)
    return next(factor for factor in (8, 4, 2, 1) if factor <= allowed)


def as_array(picture: Image.Image | Raster, colour: bool, reading: Reading) -> np.ndarray:
    """Return a decoded picture as grey or RGB pixels of 8 bits, cut to the reading's crop."""
    if isinstance(picture, Raster):
        picture = on_white(picture.picture(reading, colour))
    if reading.crop:
        picture = picture.crop(crop_box(reading.crop, *picture.size))
    mode = "RGB" if colour else "L"
    return np.array(picture if picture.mode == mode else picture.convert(mode))


@contextmanager
def open_image_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open an image's file. Any error inside the block becomes an UnreadableImage."""
    try:
        # Given a path, Pillow maps uncompressed TIFFs into memory and misreads the turned ones.
        with open(path, "rb") as stream:
            yield stream
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise UnreadableImage(path, _TOO_LARGE) from None
    except Unusable as error:
        raise UnreadableImage(path, str(error)) from None
    except MemoryError:
        raise
    except Exception as error:  # decoders raise many types on damaged input
        cause = getattr(error, "strerror", None) or f"damaged or cut off ({error}); copy it again"
        raise UnreadableImage(path, cause) from error


def is_image(path: str) -> bool:
    """Return whether a file starts as an image does, whatever its name."""
    with suppress(UnreadableImage), open_image_file(path) as stream:
        head = _head(stream)
        if dicom_headers.is_dicom(head):
            return not dicom_headers.is_other_object(stream)
        return head.startswith(_TIFF_SIGNATURES + jpeg_xl.SIGNATURES) or bool(_identify(stream))
    return False


def is_other_dicom_object(path: str) -> bool:
    """Return whether a file is DICOM, but holds something other than an image."""
    with suppress(UnreadableImage), open_image_file(path) as stream:
        return dicom_headers.is_dicom(_head(stream)) and dicom_headers.is_other_object(stream)
    return False


def open_jpeg(stream: BinaryIO) -> Image.Image | None:
    """Open a file if it is a JPEG, without decoding it yet."""
    with suppress(UnidentifiedImageError):
        return Image.open(stream, formats=["JPEG"])
    return None


def decode(
    stream: BinaryIO,
    reading: Reading,
    reduce: Callable[[Image.Image], None],
    jpeg: Image.Image | None = None,
) -> Decoded:
    """Decode the first picture in a file, upright. An ordinary one is in mode L or RGB.

    `reduce` may ask for a smaller size. It is called for JPEGs only, as a HEIC photo would answer
    with its thumbnail. `jpeg` is what `open_jpeg` returned, if it was called on this stream.
    """
    head = _head(stream)
    if dicom_headers.is_dicom(head):  # before TIFF, whose header its preamble may hold
        decoded = _read_dicom(stream, reading)
    elif head.startswith(jpeg_xl.SIGNATURES):
        decoded = jpeg_xl.read_jpeg_xl(stream, reading)
    elif head.startswith(_TIFF_SIGNATURES):
        if reading.version == 1:
            # Such models learnt from what Pillow gives, so only what it refuses is read anew.
            with suppress(OSError, ValueError):
                return _read_with_pillow(_identify(stream), reading, reduce)
        from wordwood.datasets.tiffs import read_tiff  # tifffile is slow to import

        decoded = read_tiff(stream, reading)
    else:
        return _read_with_pillow(jpeg or _identify(stream), reading, reduce)
    if isinstance(decoded.picture, Raster):
        return decoded
    return decoded._replace(picture=from_pillow(decoded.picture, reading))


def _read_with_pillow(
    image: Image.Image, reading: Reading, reduce: Callable[[Image.Image], None]
) -> Decoded:
    check_size(image.width, image.height)
    if image.format in ("JPEG", "MPO"):  # the other pictures of an MPO are previews and depth maps
        reduce(image)
    has_more_pictures = image.format not in ("MPO", "TIFF") and getattr(image, "is_animated", False)
    picture = from_pillow(image, reading)  # first, since asking for a PNG's metadata loads it
    return Decoded(picture, has_more_pictures, Origin.of(image))


def _read_dicom(stream: BinaryIO, reading: Reading) -> Decoded:
    if dicom_headers.is_other_object(stream):
        raise Unusable("a DICOM file that is not an image, such as a report; leave it out")
    try:
        from wordwood.datasets.dicom_pictures import read_dicom
    except ImportError:  # pydicom is missing, or older than version 3
        raise Unusable(NEEDS_PYDICOM) from None
    return read_dicom(stream, reading)


def from_pillow(image: Image.Image, reading: Reading = DEFAULT) -> Image.Image | Raster:
    """Load an image upright: as a Raster if it is deep or has bands, and else in mode L or RGB."""
    stream = getattr(image, "fp", None)
    sixteen_bits = image.format in ("PNG", "TIFF") and ";16" in str(getattr(image, "tile", ""))
    image.load()  # this already turns a TIFF, and drops its orientation tag
    orientation = orientation_of(image)
    if reading.version == 1:
        image = deep_version1.eight_bit_picture(image, stream, sixteen_bits)
    elif sixteen_bits and stream and image.format == "PNG":
        from imagecodecs import png_decode  # Pillow keeps only the high byte of a colour

        stream.seek(0)
        return from_array(upright(png_decode(stream.read()), orientation), reading)
    elif image.mode[0] in "IF":
        return from_array(upright(np.asarray(image), orientation), reading)
    elif reading.has_bands:
        values = np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
        return from_array(upright(values, orientation), reading)
    if reading.alpha == "ignore" and image.has_transparency_data:
        image = Image.fromarray(np.asarray(image.convert("RGBA"))[..., :3])
    return turn_upright(on_white(image, refuse_faint=reading.version > 1), orientation)


def turn_upright(picture: Image.Image, orientation: int) -> Image.Image:
    """Turn a picture upright, given its EXIF orientation."""
    return picture.transpose(_TURNS[orientation]) if orientation in _TURNS else picture


def orientation_of(image: Image.Image) -> int:
    """Return an image's EXIF orientation, which is 1 if it is stored upright."""
    with suppress(Exception):  # damaged metadata leaves the pixels good
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    return 1


def on_white(picture: Image.Image, refuse_faint: bool = True) -> Image.Image:
    """Blend any transparent parts onto white, and return the picture in mode L or RGB."""
    if not picture.has_transparency_data:
        return picture if picture.mode in ("L", "RGB") else picture.convert("RGB")
    layer = picture.convert("RGBA")
    if refuse_faint and _would_vanish(layer):
        raise Unusable(
            "almost wholly transparent, so its alpha may be another band, such as infrared; set "
            "`alpha: ignore` to read what lies under it"
        )
    picture = Image.new("RGB", layer.size, "white")
    picture.paste(layer, mask=layer)
    return picture


def _would_vanish(layer: Image.Image) -> bool:
    """Tell whether an RGBA picture is almost wholly transparent, although it shows something."""
    shares = np.array(layer.getchannel("A").histogram()) / (layer.width * layer.height)
    mean_alpha = shares @ np.arange(256)
    is_faint = mean_alpha < _FAINT_ALPHA and shares[_OPAQUE_ALPHA:].sum() < _FEW_OPAQUE
    return is_faint and max(ImageStat.Stat(layer.convert("RGB")).stddev) > 1


def _head(stream: BinaryIO) -> bytes:
    """Return a file's first bytes, and rewind it."""
    stream.seek(0)
    head = stream.read(dicom_headers.HEAD_BYTES)
    stream.seek(0)
    return head


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def _identify(stream: BinaryIO) -> Image.Image:
    """Open an image with Pillow, or raise Unusable with a guess at what the file is instead."""
    with suppress(UnidentifiedImageError):
        return Image.open(stream, formats=_USUAL_FORMATS)
    _register_heif()
    try:
        return Image.open(stream, formats=_RARER_FORMATS)
    except UnidentifiedImageError:
        head = _head(stream)
        if head.startswith(_TIFF_SIGNATURES):
            return deep_version1.float_tiff(stream)
    head = head.lstrip().lower()
    if not head:
        cause = "the file is empty; copy it again"
    elif head.startswith(b"version https://git-lfs"):
        cause = "a Git LFS pointer, not the image; run `git lfs pull`"
    elif head.startswith(b"<"):
        cause = "a web page or XML, not an image; download it again"
    else:
        cause = "damaged, or not in a known image format; save it as PNG or JPEG"
    raise Unusable(cause)
