from itertools import count

import pytest

import halvetune


@pytest.fixture
def spec_for(tmp_path, monkeypatch):
    """A full search on three folds of a table. `data` adds to the spec's section of that name."""
    monkeypatch.chdir(tmp_path)  # For whatever a library leaves behind.
    numbers = count()

    def make(table, estimator, grid, data=None, **keys):
        path = tmp_path / f"table{next(numbers)}.parquet"
        table.to_parquet(path, index=False)
        data = {"path": str(path), "target": "y"} | (data or {})
        spec = {"data": data, "estimator": estimator, "param_grid": grid}
        return spec | {"method": "full", "cv": 3} | keys

    return make


@pytest.fixture
def search(spec_for, tune):
    """Runs what `spec_for` makes. No fit may fail."""

    def run(*arguments, **keys):
        run = tune(spec_for(*arguments, **keys), jobs=1)
        assert run["failures"] == []
        return run

    return run


@pytest.fixture
def refusal(spec_for):
    """The message with which `plan` refuses what `spec_for` makes."""

    def message(*arguments, **keys):
        with pytest.raises(halvetune.HalvetuneError) as caught:
            halvetune.plan(spec_for(*arguments, **keys))
        assert caught.value.exit_code == 2
        return str(caught.value)

    return message
