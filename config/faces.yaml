# A face detector: Caltech Web Faces to train on, and MIT+CMU to test on. See docs/detector.md.
#   make run ARGS="--configfile config/faces.yaml"
detectors:
  faces:
    positives: data/faces/crops24.npz
    backgrounds: data/faces/backgrounds
    test: {images: data/faces/scenes, boxes: data/faces/scenes.csv}
    scale_factor: [1.25, 1.1]
