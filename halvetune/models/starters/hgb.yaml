# No parameter is fixed, so that the baseline is the library's own default.
estimator:
  classification: sklearn.ensemble.HistGradientBoostingClassifier
  regression: sklearn.ensemble.HistGradientBoostingRegressor
needs_dense: true
n_candidates: 60
# Slow, patient learners on part of the columns beat the defaults more often than not.
space:
  learning_rate: {low: 0.025, high: 0.1, log: true}
  max_iter: {low: 150, high: 500, int: true, log: true}
  max_leaf_nodes: {low: 8, high: 96, int: true, log: true}
  min_samples_leaf: {low: 4, high: 50, int: true, log: true}
  max_features: {low: 0.25, high: 0.8}
  l2_regularization: {low: 0.001, high: 10, log: true}
  # Its own stopping would give up a tenth of the rows.
  early_stopping: [false]
