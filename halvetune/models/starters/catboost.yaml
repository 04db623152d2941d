estimator:
  classification: catboost.CatBoostClassifier
  regression: catboost.CatBoostRegressor
n_candidates: 30
space:
  learning_rate: {low: 0.02, high: 0.2, log: true}
  iterations: {low: 200, high: 1000, int: true, log: true}
  depth: {low: 4, high: 8, int: true}
  l2_leaf_reg: {low: 1, high: 10, log: true}
  random_strength: {low: 0.1, high: 3, log: true}
