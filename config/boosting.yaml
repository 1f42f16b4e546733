# AdaBoost, boosting by three classifiers and bagging, all over trees of the same depth; votes of
# all these models; and how far a forest shrinks. data/README.md says where to get the tables.
datasets:
  letter:
    vectors: data/tables/letter.csv.gz
    task: classes
    split: {train: 10000, per: dataset, order: random}
    duplicates: keep
  twonorm:
    vectors: data/tables/twonorm.csv.gz
    task: classes
    split: {train: 3000, per: dataset, order: random}

adaboost: {trees: 200, depth: [1, 8]}
baselines: {methods: [single_tree, three_classifiers, bagging], trees: 50, depth: [1, 8]}
selective: {trees: 300, depth: 20, features_per_node: 4}
vote: {}
