estimator:
  classification: xgboost.XGBClassifier
  regression: xgboost.XGBRegressor
n_candidates: 60
space:
  learning_rate: {low: 0.02, high: 0.3, log: true}
  n_estimators: {low: 100, high: 600, int: true, log: true}
  max_depth: {low: 3, high: 10, int: true}
  min_child_weight: {low: 0.3, high: 10, log: true}
  subsample: {low: 0.6, high: 1.0}
  colsample_bytree: {low: 0.4, high: 1.0}
