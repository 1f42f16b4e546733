"""Near copies of a picture, made as editors, messengers and augmenting tools make them."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageOps


def _sized(picture, width, height):
    return picture.resize((round(picture.width * width), round(picture.height * height)))


def resized(picture, rng):
    return _sized(picture, *[rng.choice([0.33, 0.5, 0.75, 1.5])] * 2)


def recompressed(picture, rng):
    picture.save(stream := io.BytesIO(), "JPEG", quality=int(rng.integers(20, 70)))
    return Image.open(stream)


def stretched(picture, rng):
    return _sized(picture, *rng.permutation([1, rng.uniform(0.55, 0.85)]))


def brightened(picture, rng):
    return ImageEnhance.Brightness(picture).enhance(rng.uniform(1.15, 1.4))


def mirrored(picture, rng):
    return ImageOps.mirror(picture) if rng.random() < 0.75 else ImageOps.flip(picture)


def turned(picture, rng):
    return picture.rotate(90 * rng.integers(1, 4), expand=True)


def tilted(picture, rng):
    degrees = rng.choice([-1, 1]) * rng.uniform(2, 15)
    return picture.rotate(degrees, Image.Resampling.BILINEAR, expand=rng.random() < 0.25)


def cropped(picture, rng):
    size = np.array(picture.size) * rng.uniform(0.8, 0.95)
    corner = (picture.size - size) * rng.random(2)
    return picture.crop(np.r_[corner, corner + size].round().astype(int).tolist())


def exposed(picture, rng):
    """Shot again: a little moved, with other light, another tone curve and new noise."""
    shift = (np.array(picture.size) * rng.uniform(-0.02, 0.02, 2)).tolist()
    light = np.asarray(picture.rotate(0, Image.Resampling.BILINEAR, translate=shift)) / 255
    values = 255 * rng.uniform(0.5, 1.3) * light ** rng.uniform(0.7, 1.4)
    return Image.fromarray(rng.normal(values, 3).clip(0, 255).astype(np.uint8))


KINDS = [resized, recompressed, stretched, brightened, mirrored, turned, tilted, cropped, exposed]
