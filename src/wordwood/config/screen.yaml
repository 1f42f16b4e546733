description: >-
  With 600 training samples or more, try each point of the `features` sweep on a subsample first, and
  drop those that are far behind the best.
type: boolean
default: false
