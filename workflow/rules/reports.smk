"""Evaluation, and what is published under reports/."""


localrules:
    summary,
    browser,


# Score one model on its test set.
use rule stage as evaluate with:
    output:
        result("evaluate", "evaluation.h5"),


# Gather a study's results, and publish them as reports/summary.* and reports/studies/NAME/.
use rule stage as summary with:
    output:
        result("summary", "summary.h5"),


# Bring reports/index.html and the pages under it up to date.
use rule stage as browser with:
    output:
        result("browser", "built.txt"),
