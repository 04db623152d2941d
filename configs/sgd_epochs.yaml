# Optuna's pruning example, with no loop to write: an epoch is one call of partial_fit.
data:
  loader: sklearn.datasets.load_iris
estimator: sklearn.linear_model.SGDClassifier
param_distributions:
  alpha: {uniform: [0, 1]}
method: asha
n_candidates: 20
resource: epochs
max_resources: 100
