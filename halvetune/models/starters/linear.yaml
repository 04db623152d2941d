estimator:
  classification: {class: sklearn.linear_model.LogisticRegression, params: {max_iter: 1000}}
  regression: sklearn.linear_model.Ridge
needs_scaling: true
n_candidates: 24
space_for:
  classification:
    C: {low: 0.001, high: 1000, log: true}
  regression:
    alpha: {low: 0.001, high: 1000, log: true}
