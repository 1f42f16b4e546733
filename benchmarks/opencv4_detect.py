"""OpenCV 4's detectMultiScale on saved images. It runs apart, since wordwood uses OpenCV 5."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

OPENCV4 = Path(__file__).resolve().parents[1] / ".venv" / "opencv4"
CASCADES = OPENCV4 / "cv2" / "data"


def detect(cascade, images, factor, neighbours, threads=1, repeats=1, max_size=(0, 0)):
    """The least seconds, and each image's n × (x1, y1, x2, y2, neighbours)."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(saved := Path(folder, "images.npz"), *images)
        task = [str(cascade), str(saved), factor, neighbours, threads, repeats, max_size]
        done = subprocess.run(
            [sys.executable, __file__, json.dumps(task)],
            env=os.environ | {"PYTHONPATH": str(OPENCV4)},
            stdout=subprocess.PIPE,
            check=True,
        )
    seconds, found = json.loads(done.stdout)
    return seconds, [np.array(boxes, float).reshape(-1, 5) for boxes in found]


def _serve(cascade, saved, factor, neighbours, threads, repeats, max_size):
    import cv2

    cv2.setNumThreads(threads)
    classifier, images = cv2.CascadeClassifier(cascade), list(np.load(saved).values())
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        found = [
            classifier.detectMultiScale2(image, factor, neighbours, maxSize=max_size)
            for image in images
        ]
        seconds.append(time.perf_counter() - started)
    boxes = [
        [[x, y, x + w, y + h, n] for (x, y, w, h), n in zip(*pair, strict=False)]
        if neighbours
        else [[x, y, x + w, y + h, 1] for x, y, w, h in pair[0]]
        for pair in found
    ]
    print(json.dumps([min(seconds), boxes], default=int))


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
