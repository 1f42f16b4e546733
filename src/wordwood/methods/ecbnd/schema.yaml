description: >-
  Ensembles of class-balanced nested dichotomies. Each tree count gives the methods `ecbnd_sb` and
  `ecbnd_fba`, from the same trees.
type: object
properties:
  trees:
    description: The number of trees.
    type: integer
    minimum: 1
    maximum: 10000
    default: 30
    sweep: true
  kernel:
    description: As for `svm`, with which the kernel matrix is shared.
    enum: [auto, chi2, linear]
    default: auto
    sweep: true
  c:
    description: C, the cost of an error at each node.
    type: number
    exclusiveMinimum: 0
    maximum: 1000000
    default: 10
    sweep: true
