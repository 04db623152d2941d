estimator:
  classification: sklearn.svm.SVC
  regression: sklearn.svm.SVR
needs_scaling: true
needs_scaled_target: true
multiclass_scoring: accuracy
n_candidates: 48
space:
  C: {low: 0.1, high: 100, log: true}
  gamma: {low: 0.0003, high: 2, log: true}
space_for:
  regression:
    epsilon: {low: 0.02, high: 0.4, log: true}
