# 6, 3 and 2 candidates on 20, 40 and 80 rows: most of the 1,000 rows go unused.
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
min_resources: 20
