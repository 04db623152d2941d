estimator:
  classification: sklearn.ensemble.RandomForestClassifier
  regression: sklearn.ensemble.RandomForestRegressor
multiclass_scoring: accuracy
n_candidates: 30
space:
  n_estimators: [300]
  max_features: {low: 0.1, high: 0.9, log: true}
  min_samples_leaf: [1, 2, 4, 10]
  bootstrap: [true, false]
