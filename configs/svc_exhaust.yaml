# 6, 3 and 2 candidates on 250, 500 and 1,000 rows: the last rung uses them all.
data:
  loader: sklearn.datasets.make_classification
  params: {n_samples: 1000}
estimator: sklearn.svm.SVC
param_grid:
  kernel: [linear, rbf]
  C: [1, 10, 100]
cv: 5
method: halving
factor: 2
min_resources: exhaust
