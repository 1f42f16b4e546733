# The thesis's forests on ILSVRC-2010's published visual words.
# data/README.md says where to get them, and docs/cluster.md how to spread the work.
datasets:
  ilsvrc2010:
    vectors: {ilsvrc2010: data/ilsvrc2010}
    classes: [20, 100, 1000]      # the smaller two are seeded random draws
    duplicates: keep              # the protocol as published

features: {norm: none}

forest:
  trees: {from: 60, to: 460, step: 50}
  depth: {from: 15, to: 18}
  features_per_node: 35
  thresholds: 15
