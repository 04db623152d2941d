"""Scorers that specs name by their import path."""

import numpy as np
from sklearn import metrics
from sklearn.pipeline import Pipeline


def rmse(y_true, y_pred):
    return float(np.sqrt(np.mean((np.asarray(y_true) - y_pred) ** 2)))


def closeness(y_true, y_pred):
    return 1 / (1 + rmse(y_true, y_pred))


maximised_known_loss = metrics.make_scorer(metrics.mean_absolute_error)
maximised_own_loss = metrics.make_scorer(rmse)
maximised_log_loss = metrics.make_scorer(metrics.log_loss, response_method="predict_proba")
minimised_known_loss = metrics.make_scorer(metrics.mean_absolute_error, greater_is_better=False)
minimised_own_loss = metrics.make_scorer(rmse, greater_is_better=False)
maximised_own_gain = metrics.make_scorer(closeness)


def plain_error(estimator, X, y):
    return rmse(y, estimator.predict(X))


def plain_negated_error(estimator, X, y):
    return -rmse(y, estimator.predict(X))


def epochs_trained(estimator, X, y):
    return len((estimator[-1] if isinstance(estimator, Pipeline) else estimator).history)


def profit(y_true, y_pred):
    is_faulty, is_flagged = y_true == "faulty", y_pred == "faulty"
    return float(np.mean(5 * (is_faulty & is_flagged) - 1 * (~is_faulty & is_flagged)))


profit_scorer = metrics.make_scorer(profit)


def most_important_column(estimator, X, y):
    return -int(np.argmax(estimator[-1].feature_importances_))


share_right = metrics.make_scorer(lambda y_true, y_pred: np.mean(y_true == y_pred))


def plain_share_right(estimator, X, y):
    return np.mean(y == estimator.predict(X))
