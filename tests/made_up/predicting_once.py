"""A model that predicts only once, and a scorer that spoils the predictions it is given."""

from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer


class Once(Ridge):
    def predict(self, X):
        assert not hasattr(self, "has_predicted_")
        self.has_predicted_ = True
        return super().predict(X)


def spoil(y_true, y_pred):
    y_pred[:] = 0
    return 0


spoiling = make_scorer(spoil)
