# Geurts's raw-pixel methods on the ORL faces: ten random splits, five images of a person each side.
datasets:
  orl:
    images: data/orl
    split: {train: 5, order: random}
    replicas: 10
    duplicates: keep

features: {encoding: pixels}
extra_trees: {trees: 100}
subwindows: {size: 32, trees: 10, windows: 120000}
