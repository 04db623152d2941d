# 6, 3 and 2 candidates on 20, 20 and 40 rows: the first rung cuts twice.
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
max_resources: 40
aggressive_elimination: true
