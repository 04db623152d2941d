# Repeated visits: no patient is on both sides of a fold or of the test split.
data:
  loader: made_tables.visits
  target: severity
  groups: patient
  test: 0.2
estimator:
  steps:
    scale: sklearn.preprocessing.StandardScaler
    model: sklearn.svm.SVR
param_grid:
  model__C: [1, 10, 100]
  model__gamma: [0.01, 1]
scoring: neg_root_mean_squared_error
