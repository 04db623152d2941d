# Text labels with XGBoost (pip install xgboost). The score and the weight are about `positive`.
data:
  loader: made_tables.scans
  target: finding
  positive: calcification
estimator:
  class: xgboost.XGBClassifier
  params: {n_estimators: 20}
param_grid:
  max_depth: [2, 4]
  scale_pos_weight: [1, 10]
scoring: average_precision
