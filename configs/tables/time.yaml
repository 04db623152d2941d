# Rows are put in order, folds run forward, and the last fifth is the test.
data:
  loader: made_tables.rentals
  target: count
  time: when
  test: 0.2
estimator:
  class: sklearn.ensemble.HistGradientBoostingRegressor
  params: {loss: poisson, max_iter: 30, max_leaf_nodes: 6}
param_grid:
  learning_rate: [0.03, 0.1, 0.3]
cv: 3
early_stopping: {fraction: 0.2, rounds: 5}
scoring: neg_mean_absolute_error
