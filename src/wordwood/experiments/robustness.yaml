description: Measure each image model's error on rotated, scaled and partly hidden test images.
type: object
properties:
  rotation:
    description: Degrees to turn each image by, anticlockwise.
    type: number
    minimum: -360
    maximum: 360
    sweep: true
    default: [10, 20, 30, 45, 90]
  scale:
    description: Factors to enlarge each image's content by, within the same frame.
    type: number
    minimum: 0.05
    maximum: 20
    sweep: true
    default: [0.5, 0.7, 0.85, 1.2, 1.5, 2]
  occlusion:
    description: Shares of each image's width to paint black, from the right.
    type: number
    minimum: 0
    maximum: 1
    sweep: true
    default: [0.1, 0.2, 0.3, 0.4, 0.6]
  images:
    description: Use at most this many test images, the same ones for every model.
    type: integer
    minimum: 1
    default: 1000
