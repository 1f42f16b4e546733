description: Nearest class mean.
type: object
properties:
  columns:
    description: How many of the first features it looks at.
    type: integer
    minimum: 1
    default: 8
    sweep: true
