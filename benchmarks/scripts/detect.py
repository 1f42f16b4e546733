"""A user's own `detect`, with OpenCV 4: python detect.py CASCADE.xml IMAGE…"""

import sys

import cv2

cv2.setNumThreads(1)
cascade = cv2.CascadeClassifier(sys.argv[1])
print("image,x1,y1,x2,y2,score")
for path in sys.argv[2:]:
    found = cascade.detectMultiScale2(cv2.imread(path, cv2.IMREAD_GRAYSCALE), 1.25, 1)
    for (x, y, width, height), neighbours in zip(*found, strict=False):
        print(path, x, y, x + width, y + height, neighbours, sep=",")
