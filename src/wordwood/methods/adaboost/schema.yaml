description: Discrete AdaBoost, which for more than two classes is SAMME.
type: object
properties:
  trees:
    description: The most rounds of boosting.
    type: integer
    minimum: 1
    maximum: 100000
    default: 200
    sweep: true
  depth:
    description: The depth of a member; 1 gives stumps.
    type: integer
    minimum: 1
    maximum: 100
    default: 1
    sweep: true
