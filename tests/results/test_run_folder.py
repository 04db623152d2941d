"""The fingerprint, and whose a folder is."""

import pytest
import sklearn

from halvetune import HalvetuneError
from tests.made_up import edited, lazy, scripted, source
from tests.scripted import contents, journalled, search

TABLE = "a,y\n" + "".join(f"{n},{n % 5}.5\n" for n in range(40))
SPEC = search({"x": list(range(40))}, data={"path": "table.csv", "target": "y"})


@pytest.fixture
def run(tune, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    (tmp_path / "helpers").mkdir()
    (tmp_path / "helpers" / "tools.py").write_text("from .deep import SCALE\n")
    (tmp_path / "helpers" / "deep.py").write_text("SCALE = 1\n")
    return tune(SPEC, lazy)


@pytest.fixture
def refusal(tune, run):
    def changes(spec=SPEC, **options):
        before = contents(run.folder)
        with pytest.raises(HalvetuneError, match=r"holds another run.*--fresh") as raised:
            tune(spec, out=run.folder, **options)
        assert raised.value.exit_code == 2
        assert contents(run.folder) == before
        return [line.strip() for line in str(raised.value).splitlines()[1:]]

    return changes


def test_a_changed_spec_is_named(refusal):
    assert refusal(overrides=["cv=3"]) == ["cv was 2 and is now 3"]
    (change,) = refusal(SPEC | {"param_grid": [{"x": [*range(39), 777]}]})
    assert "38, 39]" in change
    assert "38, 777]" in change


def test_changed_data_is_named(refusal, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE.replace("39,", "93,"))
    assert refusal() == ["the contents of data.path"]


@pytest.mark.parametrize("module", ["local", "helpers.deep"])
def test_a_changed_module_is_named_even_if_only_a_fit_imports_it(refusal, tmp_path, module):
    with (tmp_path / f"{module.replace('.', '/')}.py").open("a") as file:
        file.write("SCALE = 2\n")
    assert refusal() == [f"the source of {module}"]


def test_a_changed_version_is_named(run, refusal, monkeypatch):
    assert "lightgbm" in run["versions"]
    old = sklearn.__version__
    monkeypatch.setattr(sklearn, "__version__", "9.9")
    assert refusal() == [f"scikit-learn was version {old} and is now 9.9"]


def test_the_users_package_counts_wherever_it_is(tune, tmp_path, monkeypatch):
    file = tmp_path / "src" / "own_models.py"
    file.parent.mkdir()
    file.write_text(source(scripted))
    monkeypatch.syspath_prepend(file.parent)
    spec = search(estimator="own_models.Scripted")
    folder = tune(spec, scripted).folder
    file.write_text(edited(scripted, "- 4", "- 5"))
    with pytest.raises(HalvetuneError, match="the source of own_models"):
        tune(spec, out=folder)


def test_a_complete_run_is_only_printed_whatever_the_jobs_gates_and_budget(tune, run):
    before = contents(run.folder)
    with pytest.warns(match="time_budget adds nothing.*tried all its candidates"):
        again = tune(SPEC | {"time_budget": "1h"}, out=run.folder, jobs=1, min_score=-1)
    assert again == run
    assert contents(run.folder) == before


def test_the_default_folder_follows_the_fingerprint(tune, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = tune(search(), scripted, out=None).folder
    assert (first.parent.name, first.name[:5]) == ("runs", "tune-")
    assert tune(search(), out=None, jobs=1).folder == first
    assert tune(search(cv=3), out=None).folder != first


def test_a_lost_output_is_made_again_from_the_journal(tune, run):
    fits, table = journalled(run.folder), run.table
    (run.folder / "cv_results.parquet").unlink()
    assert tune(SPEC, out=run.folder).table.equals(table)
    assert journalled(run.folder) == fits


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("journal", [b"", b'{"crc":"12'])
def test_files_that_no_journal_vouches_for_are_left_alone(tune, run, journal, fresh):
    (run.folder / "journal.jsonl").write_bytes(journal)
    before = contents(run.folder)
    with pytest.raises(HalvetuneError, match="is not a run"):
        tune(SPEC, out=run.folder, fresh=fresh)
    assert contents(run.folder) == before


def test_fresh_removes_only_our_files(tune, run):
    for name in ("notes.txt", "report.html"):
        (run.folder / name).write_text("old")
    again = tune(SPEC | {"param_grid": {"x": [1]}, "refit": False}, out=run.folder, fresh=True)
    assert again["n_fits"] == len(journalled(run.folder)) == 2
    assert (run.folder / "notes.txt").read_text() == "old"
    assert not {"report.html", "model.joblib"} & contents(run.folder).keys()


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("name", ["model.joblib", "journal.jsonl"])
def test_a_folder_that_is_no_run_is_left_alone(tune, tmp_path, name, fresh):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / name).write_text('{"mine": true}\n')
    before = contents(folder)
    with pytest.raises(HalvetuneError, match="is not a run"):
        tune(search(), scripted, out=folder, fresh=fresh)
    assert contents(folder) == before
