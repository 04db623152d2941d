from catboost import CatBoostClassifier


class OnOneThread(CatBoostClassifier):
    def fit(self, X, y=None, **keywords):
        assert self.get_params().get("thread_count") == 1
        return super().fit(X, y, **keywords)
