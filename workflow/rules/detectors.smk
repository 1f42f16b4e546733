"""Viola-Jones detectors."""


localrules:
    detector,
    detector_row,


# Cut the positives to the window, and set some aside for validation.
use rule stage as detector_positives with:
    output:
        result("detector_positives", "positives.h5"),


# Mine false positives and add one stage. Once training has stopped, this only passes that on.
use rule stage as detector_stage with:
    output:
        result("detector_stage", "stage.h5"),


# Train the one 200-feature classifier that the cascade is compared with.
use rule stage as detector_single with:
    output:
        result("detector_single", "stage.h5"),


# Write the finished detector.
use rule stage as detector with:
    output:
        result("detector", "model.h5"),


# Run a detector on its test scenes.
use rule stage as detector_trial with:
    output:
        result("detector_trial", "detections.h5"),


# Its row of reports/detectors.csv.
use rule stage as detector_row with:
    output:
        result("detector_row", "row.json"),


# Its page of the browser.
use rule stage as detector_page with:
    output:
        result("detector_page", "figures.h5"),
