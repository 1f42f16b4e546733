description: Extremely randomised trees, fully grown, for classes or a numeric target.
type: object
properties:
  trees:
    description: The number of trees.
    type: integer
    minimum: 1
    maximum: 100000
    default: 100
    sweep: true
  k:
    description: >-
      K, the random tests that a node tries, at most one an attribute. `auto` is 5 for classes, 30
      for a numeric target, and `sqrt` of the attribute count on pixels. `all` tries every attribute,
      and `cv` chooses by cross-validation within the training set.
    type: [integer, string]
    minimum: 1
    pattern: ^(auto|sqrt|all|cv)$
    default: auto
    sweep: true
