# A small face detector from scikit-image's own files: 76 faces and 12 photos to train on, and
# 24 other faces pasted on 4 other photos to test on. See docs/detector.md.
#   make run ARGS="--configfile config/detector-demo.yaml"
detectors:
  demo:
    demo: true
    windows: 2000
    candidates: 5000
    stage_false_positive: 0.2
    max_stages: 8
