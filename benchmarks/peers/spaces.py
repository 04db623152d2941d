"""A task's space in each peer's terms. Choices are tuned by their place in the list."""


def forms(space, picks):
    return {n: space[n][pick] if isinstance(space[n], list) else pick for n, pick in picks.items()}


def suggested(trial, space):
    """The picks of an Optuna trial."""

    def suggest(name, values):
        match values:
            case {"loguniform": [low, high]}:
                return trial.suggest_float(name, low, high, log=True)
            case {"uniform": [low, width]}:
                return trial.suggest_float(name, low, low + width)
            case {"randint": [low, high]}:
                return trial.suggest_int(name, low, high - 1)
        return trial.suggest_categorical(name, range(len(values)))

    return {name: suggest(name, values) for name, values in space.items()}


def for_flaml(space):
    from flaml import tune

    def domain(values):
        match values:
            case {"loguniform": [low, high]}:
                return tune.loguniform(low, high)
            case {"uniform": [low, width]}:
                return tune.uniform(low, low + width)
            case {"randint": [low, high]}:
                return tune.randint(low, high)
        return tune.choice(list(range(len(values))))

    return {name: domain(values) for name, values in space.items()}
