"""Fitted models: they score and store themselves, without importing scikit-learn."""
