"""What a saved model tells of its columns, and what it needs to load."""

import io
import pickle


def modules_of_halvetune(model):
    named = set()

    class Guard(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(module)
            return super().find_class(module, name)

    Guard(io.BytesIO(pickle.dumps(model))).load()
    return {module for module in named if module.partition(".")[0] == "halvetune"}


def last_model(model):
    """The last step, without the wrapper that codes its labels."""
    last = model[-1]
    return last.estimator_ if type(last).__module__.startswith("halvetune.") else last


def own_feature_names(booster):
    if hasattr(booster, "get_booster"):
        return booster.get_booster().feature_names
    for name in ("feature_name_", "feature_names_", "feature_names_in_"):
        if hasattr(booster, name):
            return list(getattr(booster, name))
    return None
