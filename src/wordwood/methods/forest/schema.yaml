description: The thesis's random forest. There is one cell for each combination of swept values.
type: object
properties:
  trees:
    description: T, the number of trees.
    type: integer
    minimum: 1
    maximum: 100000
    default: 300
    sweep: true
  depth:
    description: D, the depth of the deepest leaves. The root is at depth 0.
    type: integer
    minimum: 1
    maximum: 10000
    default: 17
    sweep: true
  features_per_node:
    description: ρf, the random features that a node tries.
    type: integer
    minimum: 1
    maximum: 1000000
    default: 35
    sweep: true
  thresholds:
    description: ρt, the random thresholds tried for each of those features.
    type: integer
    minimum: 1
    maximum: 1000
    default: 15
    sweep: true
  min_gain:
    description: λG. A node whose best test gains fewer bits than this is a leaf.
    type: number
    minimum: 0
    default: 0
    sweep: true
  bootstrap:
    description: Grow each tree on rows drawn with replacement.
    type: boolean
    default: false
  split:
    description: >-
      Whether a node tests one feature or a hyperplane. Hyperplanes are far more accurate on long
      rows. They need classes, and take `hyperplanes` in place of ρf and ρt.
    enum: [axis, oblique]
    default: axis
    sweep: true
  hyperplanes:
    description: The random hyperplanes that an oblique node tries.
    type: integer
    minimum: 1
    maximum: 1000
    default: 3
    sweep: true
