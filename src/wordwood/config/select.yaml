description: >-
  Choose each dataset's best cell by cross-validation within its training data, refit that cell on the
  training and test samples together, and export it.
type: boolean
default: false
