description: >-
  One-vs-rest SVMs. The thesis's protocol is `{c: 1, negatives: equal}`.
type: object
properties:
  kernel:
    description: >-
      `auto` is `chi2` (RBF-χ²) for histograms and other features that are never negative, and
      `linear` for the rest. `linear` trains at any size.
    enum: [auto, chi2, linear]
    default: auto
    sweep: true
  c:
    description: C, the cost of an error. `cv` chooses it by cross-validation within the training set.
    type: [number, string]
    exclusiveMinimum: 0
    maximum: 1000000
    pattern: ^cv$
    default: 10
    sweep: true
  negatives:
    description: Train each class against `all` other rows, or as many random ones as it has (`equal`).
    enum: [all, equal]
    default: all
    sweep: true
  replicas:
    description: "With `negatives: equal`, how often they are drawn; 5 unless given."
    type: integer
    minimum: 1
    maximum: 1000
