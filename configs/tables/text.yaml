# One column of text, and three families of model that compete.
data:
  loader: made_tables.messages
  target: label
  features: text
  positive: spam
estimator:
  steps:
    words: sklearn.feature_extraction.text.TfidfVectorizer
    model: sklearn.linear_model.LogisticRegression
param_grid:
  - model__C: [1, 100]
  - model: [{class: sklearn.svm.LinearSVC}]
    model__C: [0.1, 1]
  - model: [{class: sklearn.naive_bayes.MultinomialNB}]
    model__alpha: [0.1, 1]
scoring: f1
