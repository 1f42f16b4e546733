description: >-
  Bias and variance of Extra-Trees against K, on generated Friedman 1 and Waveform data.
type: object
properties:
  k:
    description: >-
      The values of K. Those over a problem's attribute count stand for all its attributes.
    type: integer
    minimum: 1
    maximum: 1000
    default: [1, 2, 3, 5, 7, 10, 15, 21]
    sweep: true
  train:
    description: Samples in each training set.
    type: integer
    minimum: 1
    maximum: 1000000
    default: 300
  test:
    description: Test samples.
    type: integer
    minimum: 1
    maximum: 1000000
    default: 2000
  repeats:
    description: Training sets.
    type: integer
    minimum: 2
    maximum: 10000
    default: 50
  trees:
    description: Trees in each ensemble.
    type: integer
    minimum: 1
    maximum: 10000
    default: 100
