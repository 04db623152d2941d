# 6 and 3 candidates on 20 and 40 rows: the rows run out with 3 candidates left.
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
