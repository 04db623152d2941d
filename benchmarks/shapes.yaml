# Cheap estimators on made-up data, where the machinery shows most. Each is run at every size.
sizes:
  usual: {times_the_rows: 1, n_columns: 20, n_candidates: 60, n_classes: 3}
  tiny: {times_the_rows: 0.02, n_candidates: 12}
  rows: {times_the_rows: 10}
  columns: {n_columns: 200}
  candidates: {n_candidates: 600}
  classes: {n_classes: 30}

models:
  neighbours:
    usual_rows: 4000  # Its cost grows with their square.
    table: numbers
    scoring: accuracy
    estimator:
      steps:
        scale: sklearn.preprocessing.StandardScaler
        model: sklearn.neighbors.KNeighborsClassifier
    space:
      model__n_neighbors: {randint: [1, 60]}
      model__weights: [uniform, distance]

  linear:
    table: numbers
    scoring: neg_log_loss
    estimator: {class: sklearn.linear_model.LogisticRegression, params: {max_iter: 300}}
    space:
      C: {loguniform: [0.00001, 100.0]}
      fit_intercept: [true, false]

  columns:
    table: mixed
    scoring: f1_macro
    estimator:
      steps:
        prepare:
          class: sklearn.compose.ColumnTransformer
          params:
            transformers:
              - - words
                - {class: sklearn.preprocessing.OneHotEncoder, params: {handle_unknown: ignore}}
                - {class: sklearn.compose.make_column_selector, params: {pattern: word}}
            remainder: {class: sklearn.impute.SimpleImputer}
        model: sklearn.linear_model.RidgeClassifier
    space:
      prepare__remainder__strategy: [mean, median]
      model__alpha: {loguniform: [0.01, 100000.0]}

  sparse:
    table: counts
    scoring: accuracy
    estimator: {class: sklearn.naive_bayes.MultinomialNB}
    space:
      alpha: {loguniform: [0.001, 100.0]}
      fit_prior: [true, false]
