# Geurts's comparison of tree methods, error against K, and bias and variance against K.
# Three random splits of each table keep it to minutes; config/extra-trees.yaml has the full numbers.
datasets:
  letter:
    vectors: data/tables/letter.csv.gz
    task: classes
    split: {train: 10000, per: dataset, order: random}
    replicas: 3
    duplicates: keep
  waveform:
    vectors: data/tables/waveform.csv.gz
    task: classes
    split: {train: 300, per: dataset, order: random}
    replicas: 3
    duplicates: keep
  twonorm:
    vectors: data/tables/twonorm.csv.gz
    task: classes
    split: {train: 300, per: dataset, order: random}
    replicas: 3
    duplicates: keep
  housing:
    vectors: data/tables/housing.csv.gz
    task: number
    split: {train: 451, per: dataset, order: random}
    replicas: 3
    duplicates: keep
  elevators:
    vectors: data/tables/elevators.csv.gz
    task: number
    split: {train: 8752, per: dataset, order: random}
    replicas: 3
    duplicates: keep

baselines: {trees: 50}    # a pruned tree, bagging, random subspace, Dietterich, Breiman and k-NN
extra_trees: {trees: 50, k: [1, 2, 5, 10, auto, all, cv]}
bias_variance: {}
