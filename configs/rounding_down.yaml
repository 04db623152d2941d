# The table in scikit-learn's guide: 70, 35, 17, 8, 4 and 2 candidates on 3, 6, ... 96 rounds.
data:
  loader: sklearn.datasets.load_diabetes
estimator: sklearn.ensemble.GradientBoostingRegressor
param_distributions:
  learning_rate: {loguniform: [0.01, 0.3]}
  max_depth: {low: 1, high: 4, int: true}
  subsample: {low: 0.5, high: 1}
method: halving
n_candidates: 70
factor: 2
rounding: down
resource: n_estimators
min_resources: 3
max_resources: 100
