"""Evaluation, and what is published under reports/."""


localrules:
    summary,


# Score one model on its test set.
use rule stage as evaluate with:
    output:
        result("evaluate", "evaluation.h5"),


# Gather a study's results, and publish them as reports/summary.* and reports/studies/NAME/.
use rule stage as summary with:
    output:
        result("summary", "summary.h5"),
