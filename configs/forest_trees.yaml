# 9, 5, 3 and 2 forests of 3, 6, 12 and 24 trees. A promoted forest keeps the trees that it has.
data:
  loader: sklearn.datasets.make_classification
  params: {n_samples: 1000}
estimator: sklearn.ensemble.RandomForestClassifier
param_grid:
  max_depth: [3, 5, 10]
  min_samples_split: [2, 5, 10]
cv: 5
method: halving
factor: 2
resource: n_estimators
max_resources: 30
