estimator:
  classification: sklearn.neural_network.MLPClassifier
  regression: sklearn.neural_network.MLPRegressor
needs_scaling: true
needs_scaled_target: true
n_candidates: 36
space:
  hidden_layer_sizes: [[64], [200], [64, 64], [128, 128]]
  alpha: {low: 0.0001, high: 3, log: true}
  learning_rate_init: {low: 0.0005, high: 0.01, log: true}
