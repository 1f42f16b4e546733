"""Extra-Trees on random windows of raw pixels."""

from wordwood.registry import Method

METHOD = Method(
    takes="images", models={"subwindows": "model.Subwindows"}, estimators=("SubwindowsClassifier",)
)
