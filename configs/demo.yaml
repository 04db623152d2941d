# Tunes a gradient booster to tell two tangled classes apart, and scores it on rows that it never saw.
data:
  loader: sklearn.datasets.make_classification
  params:
    n_samples: 12000
    n_features: 16
    n_informative: 8
    n_clusters_per_class: 6
    weights: [0.7]
    flip_y: 0.03
  test: 0.2
estimator: sklearn.ensemble.HistGradientBoostingClassifier
param_distributions:
  learning_rate: {low: 0.01, high: 0.5, log: true}
  max_leaf_nodes: {low: 4, high: 96, int: true, log: true}
  min_samples_leaf: {low: 2, high: 100, int: true, log: true}
  max_features: {low: 0.2, high: 1}
n_candidates: 48
scoring: [roc_auc, accuracy]
baseline: true
