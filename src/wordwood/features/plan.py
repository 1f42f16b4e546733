"""Plans the jobs that turn the samples of a split into features files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordwood.config import grid
from wordwood.datasets.caches import survey_cache
from wordwood.datasets.catalogue import Catalogue
from wordwood.datasets.listing import Listing
from wordwood.datasets.vector_digests import HASHING_THREADS
from wordwood.errors import InputError
from wordwood.features.descriptor_supply import descriptor_shortage
from wordwood.features.encoder_plans import LISTING_BYTES, PlannedEncoder, plan_encoder
from wordwood.features.kept_images import measured_images
from wordwood.features.matrix import CHUNK_VALUES
from wordwood.features.pack_plans import EncodedRows, store_name
from wordwood.features.row_keys import row_keys
from wordwood.features.settings import (
    DEFAULT_ENCODING,
    SIFT_ENCODINGS,
    refuse_clashing_settings,
    with_defaults,
)
from wordwood.features.sift.extractor import Extractor
from wordwood.features.stages.pick import Pick, PickEncoded
from wordwood.features.stages.vectors import CopyVectors
from wordwood.features.undescribed import note_undescribed_images
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import settings_of

# Estimates of what jobs need.
_CHUNK_BYTES = 32 * CHUNK_VALUES  # a chunk of doubles, in a few copies
_PICK_SECONDS = 1e-5  # for each sample that is looked through
_COPY_SECONDS = 1e-7  # for each value of a ready vector
_THREADED_COPY_SECONDS = 2

# Screening only ranks the candidates, so it learns its words from less.
_SCREENING_DESCRIPTORS = 20_000
_SCREENING_DESCRIPTORS_PER_WORD = 20
_SCREENING_ITERATIONS = 5

# In the summary, `model` and `size` mean other things.
_COLUMN_NAMES = {"model": "network", "size": "input_size"}


@dataclass(frozen=True)
class PlannedFeatures:
    """The jobs that compute one combination of the settings in `features`, on one split.

    Attributes
    ----------
    settings
        One value for each key that applies. There is always a `norm`, and an `encoding`, which is
        "vectors" for a dataset of ready vectors.
    n_features
        The length of a row.
    train
        The features file of the training samples.
    test
        The features file of the test samples.
    columns
        The summary's columns that tell this combination from the others.
    planned_encoder
        What it takes to encode other samples alike; None for ready vectors.
    kept_images
        The training images that the encoder is fitted to, if a record keeps a choice of them.
    """

    settings: dict[str, Any]
    n_features: int
    train: Artefact
    test: Artefact
    columns: dict[str, Any]
    planned_encoder: PlannedEncoder | None = None
    kept_images: Listing | None = None

    @property
    def encoder(self) -> Artefact | None:
        """The encoder's file. Ready vectors have none."""
        return self.planned_encoder.artefact if self.planned_encoder else None

    @property
    def cost(self) -> float:
        """The nominal seconds that encoding one image takes."""
        return self.planned_encoder.cost if self.planned_encoder else 0

    @property
    def name(self) -> str:
        """A short name for messages, such as "colour fisher"."""
        encoding = self.settings["encoding"]
        return f"colour {encoding}" if self.settings.get("colour") else encoding


def plan_features(
    section: Mapping[str, Any],
    train: Listing,
    test: Listing,
    seed: int,
    keep: Callable[[Mapping[str, Any]], Listing] | None = None,
) -> list[PlannedFeatures]:
    """Plan the features of each combination of settings that a `features` section sweeps.

    Equal jobs have one name, so the combinations share all the work that they have in common.
    An encoder is fitted to `train`, unless `keep` gives the kept images for its settings.
    """
    if train.samples.kind == "vectors":
        return _plan_vectors(section, train, test)
    planned = []
    for encoding in section.get("encoding", (DEFAULT_ENCODING,)):
        sweep = with_defaults(section, encoding)
        for settings in grid(sweep):
            refuse_clashing_settings(settings)
            kept = keep(settings) if keep and encoding != "pretrained" else None
            encoder = plan_encoder(settings, kept or _fitted_to(train, encoding), seed)
            encoder = replace(encoder, shard=settings["shard"])
            columns = _summary_columns(settings, section)
            features = image_features(settings, encoder, train, test, columns)
            planned.append(replace(features, kept_images=kept))
    return planned


def image_features(
    settings: dict[str, Any],
    encoder: PlannedEncoder,
    train: Listing,
    test: Listing,
    columns: dict[str, Any],
) -> PlannedFeatures:
    """Plan the features that an encoder gives for the two sides of a split."""
    return PlannedFeatures(
        settings=settings,
        n_features=encoder.n_features,
        train=encoded(train, encoder),
        test=encoded(test, encoder),
        columns=columns,
        planned_encoder=encoder,
    )


def screening_features(features: PlannedFeatures, subsample: Listing, seed: int) -> PlannedFeatures:
    """Plan the same features for a subsample, with any words learnt quickly from fewer patches."""
    encoder = features.planned_encoder
    if encoder is None:
        rows = pick(subsample, [features.train])
        return replace(features, train=rows, test=rows)
    if encoder.encoding in SIFT_ENCODINGS:
        settings = _screening_settings(features.settings)
        images = features.kept_images or subsample
        # If the images have too few descriptors, the words of the whole training set serve.
        if descriptor_shortage(settings, images, seed) is None:
            encoder = plan_encoder(settings, images, seed)
    rows = encoded(subsample, encoder)
    return replace(features, train=rows, test=rows, planned_encoder=encoder)


def encoded(listing: Listing, encoder: PlannedEncoder) -> Artefact:
    """Plan the features file of some images. Only those that no pack holds will be encoded."""
    store = store_name(encoder, listing.samples)
    stage = PickEncoded(samples=listing, encoder=encoder.artefact, store=store)
    needs = _picking_needs(len(listing.samples))
    return EncodedRows(
        stage, listing.dataset, listing.name, needs=needs, listing=listing, planned_encoder=encoder
    )


def pick(listing: Listing, sources: Sequence[Artefact]) -> Artefact:
    """Plan a file that says where the rows of `listing` are in some features files.

    That file is read like a features file.
    """
    if isinstance(sources[0], EncodedRows):  # The rows of images are picked from their store.
        return encoded(listing, sources[0].planned_encoder)
    n_source_samples = 0
    for source in sources:
        listings = [parent for parent in source.parents if isinstance(parent, Listing)]
        n_source_samples += sum(len(parent.samples) for parent in listings)
    stage = Pick(samples=listing, sources=list(sources))
    return Artefact(stage, listing.dataset, listing.name, needs=_picking_needs(n_source_samples))


def undescribed_notes(catalogue: Catalogue, planned: Sequence[PlannedFeatures]) -> list[str]:
    """Return notes on the images from which any of these features would get no SIFT descriptor."""
    extractors = [
        settings_of(Extractor, features.settings)
        for features in planned
        if features.settings["encoding"] in SIFT_ENCODINGS
    ]
    notes = []
    for extractor in dict.fromkeys(extractors):
        notes += note_undescribed_images(
            catalogue, extractor, survey_cache(note_undescribed_images.__module__)
        )
    return notes


def _fitted_to(train: Listing, encoding: str) -> Listing:
    """Return the images that an encoder is fitted to where no record keeps any.

    Raw pixels take their size from a few images, which are chosen so that few edits change them.
    """
    if encoding != "pixels":
        return train
    return replace(train, samples=train.samples.take(measured_images(row_keys(train.samples))))


def _plan_vectors(
    section: Mapping[str, Any], train: Listing, test: Listing
) -> list[PlannedFeatures]:
    """Plan the features of ready vectors, for which only `norm` can be swept."""
    layout = train.samples.layout
    combinations = list(grid(with_defaults(section, "vectors")))
    if layout["categorical"] and any(settings["norm"] != "none" for settings in combinations):
        raise InputError(
            f"datasets.{train.dataset}: features.norm would mix its categories into its other "
            "columns; give this dataset `features: {norm: none}`"
        )
    train_file = _plan_copy(train)
    test_file = _plan_copy(test)
    return [
        PlannedFeatures(
            settings=settings,
            n_features=layout["n_features"],
            train=train_file,
            test=test_file,
            columns=_summary_columns(settings, {}),
        )
        for settings in combinations
    ]


def _plan_copy(listing: Listing) -> Artefact:
    """Plan the job that copies ready vectors into a features file."""
    n_samples = len(listing.samples)
    memory = 2 * _CHUNK_BYTES + LISTING_BYTES * n_samples
    n_values = n_samples * listing.samples.layout["n_features"]
    value_bytes = np.dtype(listing.samples.layout["dtype"]).itemsize
    seconds = _COPY_SECONDS * n_values
    threads = HASHING_THREADS if seconds > _THREADED_COPY_SECONDS else 1
    needs = Needs(threads, memory, seconds, margin=2 * _CHUNK_BYTES, disk=value_bytes * n_values)
    return Artefact(CopyVectors(samples=listing), listing.dataset, listing.name, needs=needs)


def _picking_needs(n_samples: int) -> Needs:
    memory = _CHUNK_BYTES + LISTING_BYTES * n_samples
    return Needs(threads=1, bytes=memory, seconds=_PICK_SECONDS * n_samples, margin=_CHUNK_BYTES)


def _screening_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings of a SIFT encoding with a smaller sample and fewer iterations."""
    enough = max(_SCREENING_DESCRIPTORS, _SCREENING_DESCRIPTORS_PER_WORD * settings["words"])
    return {
        **settings,
        "sample": min(settings["sample"], enough),
        "iterations": min(settings["iterations"], _SCREENING_ITERATIONS),
    }


def _summary_columns(settings: Mapping[str, Any], section: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that the summary shows: the main ones, and any that `section` sweeps."""
    swept = [key for key, value in section.items() if isinstance(value, tuple) and len(value) > 1]
    keys = [key for key in ("encoding", "words", "norm", *swept) if key in settings]
    if settings.get("pyramid"):
        keys.append("pyramid")
    return {_COLUMN_NAMES.get(key, key): settings[key] for key in keys}
