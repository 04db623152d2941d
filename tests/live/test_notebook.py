"""`SearchCV` in a real kernel and a real terminal, and the page that describes it."""

import inspect
import sys
from pathlib import Path

import nbformat
import pexpect
import pytest
from nbclient import NotebookClient

import halvetune
from halvetune.methods.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Gives the text that each code cell shows."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

    def run(notebook, **options):
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}, **options).execute()
        return [
            "".join(e.get("text") or e.get("ename") or e.data["text/plain"] for e in cell.outputs)
            for cell in notebook.cells
            if cell.cell_type == "code"
        ]

    return run


def test_the_notebook_runs(execute):
    shown = execute(nbformat.read(DOCS / "python.ipynb", 4), timeout=200)
    assert shown[1].count("fits on 2 workers") == 1  # The table is redrawn in its place.
    assert "did you mean 'model__C'" in shown[-2]
    assert "0.99" in shown[-1]


def test_an_interrupted_cell_keeps_its_results_and_goes_on(execute):
    sources = [
        "import os, signal, time, halvetune, numpy as np\n"
        "from sklearn.dummy import DummyRegressor\n"
        "class Model(DummyRegressor):\n"
        "    def score(self, X, y):\n"
        "        if self.constant == 3 and not os.path.exists('interrupted'):\n"
        "            open('interrupted', 'w').close()\n"
        "            os.kill(os.getpid(), signal.SIGINT)  # As the stop button does.\n"
        "            time.sleep(600)\n"
        "        return self.constant\n"
        "search = halvetune.SearchCV(Model(), {'constant': [1, 2, 3]}, cv=2, out='run', verbose=1)",
        "search.fit(np.eye(10), np.arange(10))",
        "search.summary_['status'], len(search.cv_results_['params'])",
        "search.fit(np.eye(10), np.arange(10)).best_params_",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    shown = execute(notebook, timeout=100, allow_errors=True)
    assert "Interrupt" in shown[1]
    assert shown[2] == "('interrupted', 2)"
    assert "going on from" in shown[3]
    assert shown[3].endswith("{'constant': 3}")


def test_verbose_draws_the_live_table_in_a_terminal():
    source = (
        "import halvetune; from sklearn import datasets, svm; rows = datasets.load_iris(); "
        "halvetune.SearchCV(svm.SVC(), {'C': [1, 2]}, verbose=1).fit(rows.data, rows.target)"
    )
    shown, status = pexpect.run(
        f'{sys.executable} -c "{source}"', env={"TERM": "xterm"}, timeout=100, withexitstatus=True
    )
    assert (status, b"10 fits on 1 worker" in shown) == (0, True)


def test_every_argument_is_documented():
    page = (DOCS / "python.md").read_text()
    of_the_class = inspect.signature(halvetune.SearchCV).parameters.keys()
    assert Settings.model_fields.keys() <= of_the_class
    names = of_the_class - Settings.model_fields.keys() - {"fit_params"}
    for function in (halvetune.run, halvetune.plan):
        names |= inspect.signature(function).parameters.keys() - {"spec"}
    assert [name for name in names if f"`{name}`" not in page] == []
