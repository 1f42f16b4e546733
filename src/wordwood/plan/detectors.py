"""Plans each detector: its positives, a job for each stage, its test and its page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordwood.datasets.names import some
from wordwood.datasets.samples import Samples
from wordwood.detection.cascade import check_window
from wordwood.detection.holdout import hold_out
from wordwood.detection.sources import copied, list_crops, list_photos, list_scenes, true_boxes
from wordwood.errors import InputError
from wordwood.plan.artefact import ALL_CORES, Artefact, Listing, Needs, Node, short_hash
from wordwood.plan.datasets import DEMOS, survey_cache
from wordwood.plan.fingerprint import fingerprint

_RECIPE = ("windows", "candidates", "jitter", "mirror", "turn_backgrounds", "min_contrast")
_TARGETS = ("stage_detection", "stage_false_positive", "max_stumps", "false_positive")
_TRAINING = Needs(threads=ALL_CORES, bytes=2e9, seconds=120)
_PICTURES = Needs(bytes=1e9, seconds=20)


@dataclass(frozen=True)
class _Pictures:
    positives: Samples
    backgrounds: Samples
    scenes: Samples | None
    notes: list[str]


def plan_detectors(
    section: Mapping[str, Any], seed: int, notes: list[str]
) -> dict[str, list[Artefact]]:
    """`section` is the config's resolved `detectors`. What the user should know joins `notes`."""
    extras: dict[str, list[Artefact]] = {"detectors": [], "figures": []}
    for name, settings in section.items():
        try:
            for row, page in _plan(name, settings, seed):
                extras["detectors"].append(row)
                extras["figures"].append(page)
                notes += [f"{name}: {note}" for note in row.settings["notes"]]
        except InputError as fault:
            raise InputError(f"detectors.{name}: {fault}") from None
    return extras


def _plan(name: str, settings: Mapping[str, Any], seed: int) -> list[tuple[Artefact, Artefact]]:
    def job(
        stage: str,
        label: str,
        output: str,
        own: dict[str, Any],
        needs: Needs,
        **inputs: Node,
    ) -> Artefact:
        return Artefact(stage, name, label, output, own, dict(inputs), f"detectors.{name}", needs)

    window, pictures = _window(settings["window"]), _pictures(settings)
    cutting = {"window": window, "seed": seed}
    crops = Listing(name, "positives", pictures.positives)
    positives = job(
        "detector_positives", "crops", "positives.h5", cutting, _PICTURES, positives=crops
    )
    held = hold_out(pictures.backgrounds.digests, 2, "backgrounds", seed)
    examples: dict[str, Any] = {
        "positives": positives,
        "backgrounds": Listing(name, "backgrounds", pictures.backgrounds.take(~held)),
        "held_backgrounds": Listing(name, "held_backgrounds", pictures.backgrounds.take(held)),
    }

    recipe = {key: settings[key] for key in _RECIPE} | {"seed": seed}
    staged = recipe | {key: settings[key] for key in _TARGETS}
    before: dict[str, Any] = {}
    for number in range(1, settings["max_stages"] + 1):
        label, inputs = f"stage{number}", examples | before
        before = {"before": job("detector_stage", label, "stage.h5", staged, _TRAINING, **inputs)}
    trained = {"cascade": (before["before"], staged)}
    if pictures.scenes and settings["compare"]:
        single = job("detector_single", "single", "stage.h5", recipe, _TRAINING, **examples)
        trained["single"] = single, recipe

    scenes: dict[str, Any] = {}
    if pictures.scenes:
        scenes = {"scenes": Listing(name, "scenes", pictures.scenes)}
    results, about = [], {"name": name, "notes": pictures.notes}
    for factor in settings["scale_factor"]:
        found: dict[str, Any] = {}
        for kind, (checkpoint, used) in trained.items():
            label, own = f"{kind}_{factor}", {"scale_factor": factor, "trained_with": used}
            model = job("detector", label, "model.h5", own, Needs(), checkpoint=checkpoint)
            found["model" if kind == "cascade" else "single_model"] = model
            if pictures.scenes:
                needs = Needs(ALL_CORES, 1e9, 0.5 * len(pictures.scenes))
                found[kind] = job(
                    "detector_trial", label, "detections.h5", {}, needs, model=model, **scenes
                )
        label, shown = f"scale{factor}", found | scenes | {"positives": positives}
        row = job("detector_row", label, "row.json", about, Needs(), **found)
        results.append((row, job("detector_page", label, "figures.h5", about, _PICTURES, **shown)))
    return results


def _window(given: int | list[int]) -> list[int]:
    width, height = (given, given) if isinstance(given, int) else map(int, given)
    try:
        check_window((width, height))
    except ValueError as fault:
        raise InputError(f"window: {fault}") from None
    return [width, height]


def _pictures(settings: Mapping[str, Any]) -> _Pictures:
    if settings["demo"]:
        from wordwood.detection.demo import demo_sources  # it loads OpenCV

        version = short_hash(fingerprint("wordwood.detection.demo"))
        settings = demo_sources(DEMOS / f"faces-{version}") | dict(settings)
    if "positives" not in settings:
        raise InputError("positives is missing; give a folder of pictures")
    surveys = survey_cache() / short_hash(fingerprint("wordwood.detection.sources"))
    if isinstance(given := settings["positives"], str):
        positives = list_crops(given, surveys)
        has_object = np.ones(len(positives.samples), bool)
    else:
        positives = list_scenes(given, surveys)
        has_object = np.array([bool(len(own)) for own in true_boxes(positives.samples)])
    shown, notes = positives.take(has_object), positives.notes
    if "backgrounds" in settings:
        backgrounds = list_photos(settings["backgrounds"], surveys)
    elif np.sum(~has_object) >= 2:
        backgrounds = positives.take(~has_object)
        backgrounds.samples = replace(backgrounds.samples, layout={})
        notes = [*notes, f"The {np.sum(~has_object):,} photos without a box are the backgrounds."]
    else:
        raise InputError(
            "backgrounds is missing; give a folder of pictures without the object, or choose a "
            "`class` of boxes that some of the photos lack"
        )
    both = np.isin(backgrounds.samples.digests, shown.samples.digests)
    if names := backgrounds.samples.take(both).names():
        raise InputError(f"backgrounds that are positives too: {some(names)}; remove them")
    if "test" not in settings:
        return _Pictures(positives.samples, backgrounds.samples, None, notes)

    # The test is of the class that is learnt, unless it says otherwise.
    chosen = {"class": given["class"]} if "class" in given and not isinstance(given, str) else {}
    scenes = list_scenes(chosen | settings["test"], surveys)
    seen = copied(scenes, [shown, backgrounds], surveys)
    unseen, copies = scenes.samples.take(~seen), scenes.samples.take(seen).names()
    if not any(map(len, true_boxes(unseen))):
        raise InputError("test: every scene with a box is trained on too; test on other photos")
    left_out = [f"Test scenes left out as copies of training photos: {some(copies)}."] * bool(
        copies
    )
    notes = list(dict.fromkeys(notes + scenes.notes + left_out))
    return _Pictures(positives.samples, backgrounds.samples, unseen, notes)
