import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from jsonschema import Draft202012Validator
from typer.main import get_command
from typer.testing import CliRunner

from halvetune.cli import app
from halvetune.spec import parse_value

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "commands.md").read_text()
COMMANDS = get_command(app).commands


def invoke(*arguments, **options):
    result = CliRunner().invoke(app, arguments, prog_name="halvetune", **options)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.stdout


@pytest.fixture
def churn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"calls": [1, 2, 8, 9] * 40, "churned": ["no", "no", "yes", "yes"] * 40})
    table.to_csv("churn.csv", index=False)
    return table


def block(language, page):
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def follow(page, scaled_down):
    for line in block("sh", page).splitlines():
        smaller = " --set n_candidates=2 --set cv=2" * (f" {scaled_down} " in line)
        invoke(*shlex.split(line, comments=True)[1:], *smaller.split())


def test_the_documented_commands_lead_from_a_table_to_predictions(churn):
    churn[["calls"]].to_csv("new.csv", index=False)
    follow(PAGE, scaled_down="init")
    assert pd.read_csv("scored.csv")["prediction"].tolist() == churn["churned"].tolist()


def test_the_readme_leads_to_a_model(churn):
    readme = (ROOT / "README.md").read_text()
    Path("tune.yaml").write_text(block("yaml", readme))
    follow(readme, scaled_down="run")
    assert json.loads(Path("runs/churn/summary.json").read_text())["test_score"] == 1


def test_the_page_on_reading_a_run(churn):
    page = (ROOT / "docs" / "report.md").read_text()
    shutil.copytree(ROOT / "tests" / "fixtures" / "stored_run", "runs/demo")
    lines = "".join(re.findall("```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    shown, written = (invoke(*shlex.split(line, comments=True)[1:]) for line in lines)
    assert shown.startswith("Winner")
    assert Path(written.strip()).samefile("runs/demo/report.html")


def test_a_second_target_is_not_left_among_the_features(churn):
    arguments = ["init", "churn.csv", "--target", "calls", "--target", "churned"]
    result = CliRunner().invoke(app, arguments)
    assert (result.exit_code, Path("tune.yaml").exists()) == (2, False)
    assert "init takes one target" in result.output


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_documented_options(name):
    assert f"Example: halvetune {name}" in invoke(name, "--help")
    options = {option for each in COMMANDS[name].params for option in each.opts if "--" in option}
    assert set(re.findall(r"--[\w-]+", COMMANDS[name].epilog)) <= options
    assert options <= set(re.findall(r"--[\w-]+", PAGE))


def test_the_schema_accepts_every_config_and_no_unknown_key():
    schema = json.loads(invoke("schema"), parse_constant=pytest.fail)
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    specs = [parse_value(path.read_text()) for path in (ROOT / "configs").rglob("*.yaml")]
    for spec in specs:
        validator.validate(spec)
    assert not validator.is_valid(specs[0] | {"facter": 3})
    assert all("description" in key for key in schema["properties"].values())


def test_the_list_of_commands_cuts_no_sentence_short():
    listing = invoke("--help")
    assert all(command.help.partition(".")[0] in listing for command in COMMANDS.values())


def test_version():
    assert invoke("--version") == f"halvetune {version('halvetune')}\n"


@pytest.mark.parametrize(
    ("words", "expected"), [("pr", "predict"), ("init a.csv --model fo", "forest")]
)
def test_the_shell_completes(cli, words, expected):
    request = {"_HALVETUNE_COMPLETE": "complete_bash", "COMP_WORDS": f"halvetune {words}"}
    done = cli(env=os.environ | request | {"COMP_CWORD": str(len(words.split()))})
    assert done.stdout.split() == [expected]


@pytest.mark.parametrize(("no_color", "is_green"), [("", True), ("1", False)])
def test_no_color(write_spec, tmp_path, no_color, is_green):
    grid = {"estimator": "sklearn.svm.SVC", "param_grid": {"C": [1]}}
    spec = write_spec({"data": {"loader": "load_iris"}} | grid)
    env = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}
    text = invoke("run", str(spec), "--out", str(tmp_path / "run"), "--quiet", env=env)
    assert ("32m" in text) == is_green


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "halvetune", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.search(r"\| +(numpy|pandas|sklearn|scipy)$", imports, re.MULTILINE)
