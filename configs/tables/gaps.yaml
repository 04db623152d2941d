# Gaps in features are filled inside each fold; rows without a price are left out.
data:
  loader: made_tables.houses
  target: price
  dropna: [price]
estimator: sklearn.tree.DecisionTreeRegressor
param_grid:
  min_samples_leaf: [1, 3, 10, 30]
scoring: neg_root_mean_squared_error
