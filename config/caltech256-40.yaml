# The thesis's Caltech-256-40: the first 40 images of each class train, and the next 40 test.
# data/README.md says where to get the images.
datasets:
  caltech256-40:
    images: data/256_ObjectCategories
    exclude: [257.clutter]
    classes: [20, 256]            # the 20 are a seeded random draw
    split: {train: 40, test: 40}
    duplicates: keep              # the protocol as published

features: {max_side: 1024, words: 1000, norm: none}

forest:
  trees: [60, 150, 300]
  depth: {from: 1, to: 19}
  features_per_node: 35
  thresholds: 15

svm: {kernel: chi2, c: 1, negatives: equal, replicas: 5}
ecbnd: {kernel: chi2, trees: [1, 10, 30, 60, 150, 300]}
