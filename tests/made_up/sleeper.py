"""A model whose fit takes as long as it is told."""

import time

from sklearn.dummy import DummyClassifier


class Sleeper(DummyClassifier):
    def __init__(self, seconds=0, number=0):
        super().__init__()
        self.seconds, self.number = seconds, number

    def fit(self, X, y):
        time.sleep(self.seconds)
        return super().fit(X, y)
