"""Only an adapter names a library, and only adapters and `compat.py` use private APIs."""

import ast
import json
import os
import re
import shutil
from pathlib import Path

import pytest

import halvetune
from halvetune.models.registry import LIBRARIES

PACKAGE = Path(halvetune.__file__).parent
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in PACKAGE.rglob("*.py")}
LIBRARY_NAMES = re.compile(
    r"lightgbm|lgbm|xgb|catboost|skorch|torch|GradientBoosting|RandomForest|ExtraTrees", re.I
)
# Public, despite their underscore.
NAMED_TUPLES = {"_replace", "_asdict", "_fields", "_exit"}


def private_names(source):
    """What it imports from, or reads of, anything but halvetune's own objects."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and not node.module.startswith("halvetune"):
            names = [*node.module.split("."), *(alias.name for alias in node.names)]
        elif isinstance(node, ast.Attribute) and f"def {node.attr}(" not in source:
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            names = [] if is_own else [node.attr]
        else:
            names = []
        yield from (name for name in names if re.match("_[^_]", name) and name not in NAMED_TUPLES)


def test_no_module_outside_models_names_a_library():
    outside = {name: text for name, text in SOURCES.items() if not name.startswith("models/")}
    assert len(outside) > 100
    assert [name for name, text in outside.items() if LIBRARY_NAMES.search(text)] == []


def test_private_names_of_libraries_are_used_in_adapters_and_compat_alone():
    users = {name for name, text in SOURCES.items() if any(private_names(text))}
    assert {name for name in users if not name.startswith("models/libraries/")} == {"compat.py"}


@pytest.mark.parametrize("library", sorted({*LIBRARIES} - {"sklearn"}))
def test_an_adapter_loads_without_its_library(library):
    imports = ast.parse(SOURCES[f"models/libraries/{library}.py"]).body
    imported = [
        ast.unparse(node) for node in imports if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert not [line for line in imported if re.match(rf"\w+ ({library}|torch)\b", line)]


QUICKFIT = Path(__file__).with_name("quickfit.py")


def test_the_adapter_in_the_docs_is_all_that_a_new_library_needs(cli, write_spec, tmp_path):
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text()
    package = shutil.copytree(PACKAGE, tmp_path / "site" / "halvetune")
    adapter = page.partition("```python\n")[2].partition("```")[0]
    (package / "models" / "libraries" / QUICKFIT.name).write_text(adapter)
    shutil.copy(QUICKFIT, package.parent)
    (tmp_path / "rows.csv").write_text("x,y\n" + "1,no\n2,yes\n" * 10)
    spec = {"data": {"path": "rows.csv", "target": "y"}, "estimator": "quickfit.QuickClassifier"}
    path = write_spec(spec | {"param_grid": {"C": [1]}, "random_state": 7})
    done = cli("run", path, "--json", env=os.environ | {"PYTHONPATH": str(package.parent)})
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["best_score"] == 1
