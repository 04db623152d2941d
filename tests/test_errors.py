import pickle

import pytest

from halvetune.errors import Fix, HalvetuneError, Message, MistakeCollector, mistake
from halvetune.spec import load_spec

FIXES = [Fix("data.read", {"dtype": {"a": "str"}}), Fix("data.drop", ["a"])]
MESSAGE = Message("set ", FIXES[0], Message(" or ", FIXES[1]))
TEXT = 'set `data.read: {dtype: {"a": "str"}}` or `data.drop: ["a"]`'


def test_a_located_error_keeps_its_mistakes_and_their_fixes(write_spec):
    path = write_spec("estimator: a.B\nparam_grid: {c: [1]}\ndata: {path: d.csv}\n")
    found = MistakeCollector()
    for _ in range(2):
        found.add("data.path", MESSAGE)
    with pytest.raises(HalvetuneError) as caught, load_spec(path).locating():
        found.raise_if_any()
    assert str(caught.value) == f"{path}:3: data.path: {TEXT}"
    assert [(each.key, each.message) for each in caught.value.mistakes] == [
        (("data", "path"), TEXT)
    ]
    assert caught.value.explanation.fixes == FIXES


@pytest.mark.parametrize("error", [HalvetuneError(MESSAGE), mistake("data", MESSAGE)])
def test_an_error_keeps_its_fixes_between_processes(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.mistakes, copy.explanation.fixes) == (str(error), error.mistakes, FIXES)
