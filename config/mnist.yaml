# Geurts's raw-pixel methods on MNIST. data/README.md says where to get it.
datasets:
  mnist: {images: data/mnist, duplicates: keep}

features: {encoding: pixels}
extra_trees: {trees: 50}
subwindows: {size: 24, trees: 10, windows: 360000}
