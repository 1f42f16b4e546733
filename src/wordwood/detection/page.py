"""A detector's page in the results browser."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from wordwood.detection.detector import Detector
from wordwood.detection.drawing import FALSE_ALARM, HIT, MISS, Mark, draw_boxes, draw_feature
from wordwood.detection.positives import Positives
from wordwood.detection.scoring import MIN_OVERLAP, STRICT_OVERLAP, match
from wordwood.detection.trial import Trial
from wordwood.evaluation.figures import Curves, Figures, Line, Picture, Section, Table

FEATURES_SHOWN, SCENES_SHOWN, SCENE_SIDE, CURVE_POINTS = 9, 72, 560, 400


def page(
    name: str,
    detector: Detector,
    positives: Positives,
    trials: Mapping[str, Trial],
    scenes: Sequence[np.ndarray],
    notes: Sequence[str],
) -> Figures:
    """`trials` are by label, the cascade's first; there are none without test scenes."""
    cascade, own = detector.cascade, next(iter(trials.values()), None)
    text = (
        f"{len(cascade)} stages and {len(cascade.thresholds):,} features in a window of "
        f"{cascade.window[0]} × {cascade.window[1]}, learnt from {len(positives.crops):,} "
        f"positives. Training stopped because {detector.about['stopped']}."
    )
    sections = [_features(detector, positives), _stages(detector, own)]
    if own:
        sections = [_results(trials), *_curves(trials), *sections, _scenes(own, scenes)]
    title = f"Detector {name}, scale factor {detector.scale_factor:g}"
    return Figures(title, " ".join([text, *notes]), sections)


def _results(trials: Mapping[str, Trial]) -> Section:
    own = next(iter(trials.values()))
    header = ["Classifier", *(f"AP at IoU {overlap}" for overlap in (MIN_OVERLAP, STRICT_OVERLAP))]
    header += ["Found", "False alarms", "Features", "Features a window"]
    rows = [
        [
            label,
            round(trial.tally.average_precision, 3),
            round(trial.strict_ap, 3),
            int(trial.tally.hits.max(initial=0)),
            int(trial.tally.false_alarms.max(initial=0)),
            int(trial.stage_sizes.sum()),
            round(trial.features_per_window, 1),
            round(trial.ms_per_megapixel, 1),
        ]
        for label, trial in trials.items()
    ]
    text = (
        f"{len(own.truth):,} objects in {len(own.names):,} scenes. A box is right if its "
        f"intersection over union (IoU) with an unclaimed true box is at least {MIN_OVERLAP}, "
        "unless a column says otherwise. "
        "Times are for one thread."
    )
    return Section("Test results", text, table=Table([*header, "ms a megapixel"], rows))


def _curves(trials: Mapping[str, Trial]) -> list[Section]:
    precision, detection = [], []
    for label, trial in trials.items():
        curve = trial.tally
        # The highest scores matter most, so the points thin out down the ranking.
        ranks = np.geomspace(1, max(1, len(curve.scores)), CURVE_POINTS).round().astype(int)
        shown = np.unique(ranks)[: len(curve.scores)] - 1
        precision.append(Line(label, curve.recall[shown], curve.precision[shown]))
        shown = shown[curve.false_alarms[shown] > 0]
        detection.append(Line(label, curve.false_alarms[shown], curve.recall[shown]))
    sections = [
        Section("Precision and recall", curves=Curves("Recall", "Precision", precision)),
        Section(
            "Detection rate against false positives",
            curves=Curves("False positives in all scenes", "Detection rate", detection, x_log=True),
        ),
    ]
    return [s for s in sections if s.curves and any(np.size(line.x) for line in s.curves.lines)]


def _features(detector: Detector, positives: Positives) -> Section:
    mean = positives.plain().mean(axis=0)
    mean = np.interp(mean, (mean.min(), mean.max() + 1e-9), (30, 225)).astype(np.uint8)
    pictures = [_picture("Mean positive", draw_feature(mean, None))]
    for number, feature in enumerate(detector.cascade.rectangles[:FEATURES_SHOWN], 1):
        pictures.append(_picture(f"Feature {number}", draw_feature(mean, feature)))
    text = "Each compares the mean brightness of its dark and light parts."
    return Section("First features", text, pictures=pictures)


def _stages(detector: Detector, trial: Trial | None) -> Section:
    header = ["Stage", "Stumps", "Negatives", "Positives kept (%)", "Negatives kept (%)"]
    records, shares = detector.about["stages"], ("detection", "false_positive")
    rows = [
        [n, r["stumps"], r["negatives"], *(round(100 * r[key], 2) for key in shares)]
        for n, r in enumerate(records, 1)
    ]
    numbers = np.arange(1, len(rows) + 1)
    rates = {"Validation backgrounds": np.array([r["overall_false_positive"] for r in records])}
    text = "The shares kept are of the validation windows that reach a stage."
    if trial:
        header += ["Test windows in", "Rejected"]
        for row, entered, passed in zip(rows, trial.alive, trial.alive[1:], strict=False):
            row += [entered, entered - passed]
        rates["Test scenes"] = trial.alive[1:] / max(1, trial.positions)
        text += (
            f" Of {trial.positions:,} test windows, {trial.positions - trial.alive[0]:,} were too "
            f"flat to enter. A window met {trial.features_per_window:.1f} features on average."
        )
    lines = [Line(label, numbers[rate > 0], rate[rate > 0]) for label, rate in rates.items()]
    curves = Curves("Stage", "Share of windows left", lines, y_log=True)
    return Section("Stages", text, curves, Table(header, rows))


def _scenes(trial: Trial, scenes: Sequence[np.ndarray]) -> Section:
    least, outcomes = trial.tally.balanced_score, []
    for number, (found, truth) in enumerate(zip(*trial.by_scene(), strict=True)):
        found = found[found[:, 4] >= least]
        claims = match(found, truth)
        marks: list[Mark] = [(box, f"{box[4]:.0f}", HIT) for box in found[claims >= 0]]
        marks += [(box, f"false {box[4]:.0f}", FALSE_ALARM) for box in found[claims < 0]]
        marks += [(box, "miss", MISS) for box in np.delete(truth, claims[claims >= 0], axis=0)]
        hits, false = int((claims >= 0).sum()), int((claims < 0).sum())
        caption = f"{trial.names[number]}: {hits} of {len(truth)} found, {false} false"
        outcomes.append((hits - len(marks), number, caption, marks))
    pictures = [
        _picture(caption, draw_boxes(scenes[number], marks, SCENE_SIDE))
        for _, number, caption, marks in sorted(outcomes)[:SCENES_SHOWN]
    ]
    text = (
        f"Boxes that score at least {least:.1f}, which gives the best F1 on these scenes. Hits are "
        "blue with their score, false alarms orange and misses yellow. "
        f"Up to {SCENES_SHOWN} scenes are shown, those with the most errors first."
    )
    return Section("Scenes", text, pictures=pictures)


def _picture(caption: str, pixels: np.ndarray) -> Picture:
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=85)
    return Picture(caption, encoded.getvalue())
