description: >-
  Votes over the study's other models, for each dataset and each setting of `features`. Every member
  is trained a second time, on an inner split, to see how good it is.
type: object
properties:
  rule:
    description: >-
      `majority` gives each model a vote, `weighted` weighs it by its log-odds of being right, and
      `selective` keeps a subset that does as well as all.
    enum: [majority, weighted, selective]
    default: [majority, weighted, selective]
    sweep: true
