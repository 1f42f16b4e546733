description: >-
  Choose each dataset's best cell on an inner split of its training data, refit that cell on the
  training and test samples together, and export it.
type: boolean
default: false
