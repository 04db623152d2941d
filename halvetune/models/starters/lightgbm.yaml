estimator:
  classification: {class: lightgbm.LGBMClassifier, params: {verbose: -1}}
  regression: {class: lightgbm.LGBMRegressor, params: {verbose: -1}}
n_candidates: 60
space:
  learning_rate: {low: 0.015, high: 0.2, log: true}
  n_estimators: {low: 100, high: 600, int: true, log: true}
  num_leaves: {low: 6, high: 128, int: true, log: true}
  min_child_samples: {low: 3, high: 60, int: true, log: true}
  colsample_bytree: {low: 0.3, high: 1.0}
  reg_lambda: {low: 0.001, high: 10, log: true}
