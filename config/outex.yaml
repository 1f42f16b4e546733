# Geurts's raw-pixel methods on 68 grey Outex textures. `cv` chooses the window on training images.
datasets:
  outex: {images: data/outex68-grey, split: {train: 8, test: rest}, duplicates: keep}

features: {encoding: pixels}
extra_trees: {trees: 100}
subwindows: {size: [8, cv], trees: 10, windows: 120000}
