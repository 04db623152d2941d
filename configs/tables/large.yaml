# Poor candidates are dropped on a share of the rows. Raise the size to see more of that:
#   halvetune run large.yaml --set data.params.n_rows=1000000
data:
  loader: made_tables.flights
  params: {n_rows: 20000}
  target: delay
  test: 0.1
estimator: sklearn.tree.DecisionTreeRegressor
param_distributions:
  min_samples_leaf: {low: 1, high: 2000, int: true, log: true}
n_candidates: 12
scoring: neg_mean_absolute_error
