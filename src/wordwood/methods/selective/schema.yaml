description: >-
  A forest grown on three quarters of the training rows, and thinned on the rest. It gives the
  methods `selective` and, with every tree, `unselected`.
type: object
properties:
  trees:
    description: The trees to choose from.
    type: integer
    minimum: 1
    maximum: 5000
    default: 300
    sweep: true
  depth:
    description: >-
      As for `forest`.
    type: integer
    minimum: 1
    maximum: 10000
    default: 17
    sweep: true
  features_per_node:
    description: >-
      As for `forest`.
    type: integer
    minimum: 1
    maximum: 1000000
    default: 35
    sweep: true
  thresholds:
    description: >-
      As for `forest`.
    type: integer
    minimum: 1
    maximum: 1000
    default: 15
    sweep: true
