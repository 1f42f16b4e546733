description: Extra-Trees on random windows of raw pixels. Every window of a test image votes.
type: object
properties:
  size:
    description: >-
      A window's side in pixels. `cv` chooses it by cross-validation on the training images.
    type: [integer, string]
    minimum: 1
    maximum: 512
    pattern: ^cv$
    default: 16
    sweep: true
  trees:
    description: The number of trees.
    type: integer
    minimum: 1
    maximum: 10000
    default: 10
    sweep: true
  windows:
    description: Training windows, spread evenly over the images, which each get at least one.
    type: integer
    minimum: 1
    maximum: 60000000
    default: 120000
    sweep: true
  k:
    description: >-
      K, the random tests that a node tries. `sqrt` is the root of a window's number of values.
    type: [integer, string]
    minimum: 1
    pattern: ^(sqrt|all)$
    default: sqrt
    sweep: true
  stride:
    description: Pixels between the windows that vote. Changing it grows no tree again.
    type: integer
    minimum: 1
    maximum: 2048
    default: 1
    sweep: true
  colour:
    description: Use RGB values instead of grey.
    type: boolean
    default: false
    sweep: true
  max_side:
    description: Larger images are shrunk to this longest side.
    type: integer
    minimum: 1
    maximum: 2048
    default: 256
