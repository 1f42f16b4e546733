# Error against rotation, scale and occlusion on the ORL faces: docs/robustness.md.
study: robustness

datasets:
  orl:
    images: data/orl
    split: {train: 5}
    duplicates: keep

features: {encoding: [bovw, pixels]}
extra_trees: {trees: 100}
subwindows: {size: 32, stride: 4}

robustness: {}
