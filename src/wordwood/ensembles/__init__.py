"""Ways to build and thin ensembles: boosting, the papers' baselines, and selection."""
