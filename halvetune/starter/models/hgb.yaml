# No parameter is fixed, so that the baseline is the library's own default.
estimator:
  classification: sklearn.ensemble.HistGradientBoostingClassifier
  regression: sklearn.ensemble.HistGradientBoostingRegressor
needs_dense: true
n_candidates: 60
space:
  learning_rate: {low: 0.02, high: 0.2, log: true}
  max_iter: {low: 100, high: 600, int: true, log: true}
  max_leaf_nodes: {low: 6, high: 128, int: true, log: true}
  min_samples_leaf: {low: 3, high: 60, int: true, log: true}
  max_features: {low: 0.25, high: 1.0}
  l2_regularization: {low: 0.001, high: 10, log: true}
