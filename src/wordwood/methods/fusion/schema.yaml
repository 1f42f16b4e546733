description: >-
  With `select`, add up the scores of the best models of different features, if that does better in
  cross-validation than any of them alone.
type: object
properties:
  members:
    description: The most models that it adds up.
    type: integer
    minimum: 2
    maximum: 10
    default: 2
