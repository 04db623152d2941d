"""Runs each tool as its users do, as a whole process, and times it."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import yaml

HALVETUNE = str(Path(sys.executable).with_name("halvetune"))


def timed(*command, allowed=(0,)):
    """Seconds, and stdout."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode not in allowed:
        raise RuntimeError(f"{command[:4]} exited {done.returncode}:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start, done.stdout


def peer(script, *arguments):
    """Seconds, and each line of JSON that it printed."""
    seconds, output = timed(sys.executable, "-m", f"benchmarks.peers.{script}", *arguments)
    return seconds, [json.loads(line) for line in output.splitlines() if line.startswith("{")]


@contextmanager
def spec_file(spec):
    """In a folder of its own, with the benchmark's made-up estimators beside it."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(__file__).with_name("toys.py"), folder)
        path = Path(folder, "spec.yaml")
        path.write_text(yaml.safe_dump(json.loads(json.dumps(spec)), sort_keys=False))
        yield path


def halvetune(spec, *options, read=lambda folder: None):
    """Seconds, the summary, and what `read` finds in the run's folder."""
    with spec_file(spec) as path:
        out = path.with_name("run")
        command = (HALVETUNE, "run", path, "--out", out, "--json", *options)
        seconds, output = timed(*command, allowed=(0, 3))
        return seconds, json.loads(output), read(out)


def journal(folder):
    lines = (folder / "journal.jsonl").read_text().splitlines()[1:]
    records = (json.loads(line)["record"] for line in lines)
    return pd.DataFrame(record for record in records if "fold" in record)
