description: >-
  The methods that the papers compare with. They ignore `class_weight`.
type: object
properties:
  methods:
    description: Each is a method of the summary.
    enum: [single_tree, bagging, random_subspace, dietterich, breiman_forest, knn, three_classifiers]
    default: [single_tree, bagging, random_subspace, dietterich, breiman_forest, knn]
    sweep: true
  trees:
    description: The number of trees in each ensemble.
    type: integer
    minimum: 1
    maximum: 10000
    default: 50
    sweep: true
  depth:
    description: The depth of their trees; unlimited unless given.
    type: integer
    minimum: 1
    maximum: 10000
    sweep: true
