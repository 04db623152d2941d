"""Specs past the limits, given to the real command under a memory cap."""

import json
import os
import resource
import sys

import pytest

from tests.made_up import scripted
from tests.scripted import search

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

DOUBLINGS = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
VAST = {name: list(range(10_000)) for name in ("x", "does", "from_rows")}


@pytest.fixture
def plan(cli, write_spec):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    # Each thread of a numeric library reserves memory, and machines differ in their cores.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return lambda spec: cli(
        "plan", write_spec(spec, scripted), "--json", preexec_fn=cap, env=environment
    )


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("#" * 2_000_000, "at most 1,000,000 bytes"),
        ("[" * 500_000, "nested more than"),
        (DOUBLINGS, "aliases expanded"),
        (search(n_candidates=10**12), "1,000,000"),
        (search(VAST), "more than 1,000,000 points"),
    ],
    ids=["size", "nesting", "aliases", "candidates", "grid"],
)
def test_a_spec_past_a_limit_is_refused(plan, spec, message):
    done = plan(spec)
    assert done.returncode == 2
    assert message in json.loads(done.stdout)["error"]


def test_a_few_candidates_are_drawn_from_a_vast_space(plan):
    spec = search(param_distributions=VAST, n_candidates=50)
    del spec["param_grid"]
    assert json.loads(plan(spec).stdout)["rungs"][0]["n_candidates"] == 50
