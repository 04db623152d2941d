"""`init`: a first spec for a table. Each file in `models/` is one choice of `--model`."""

from pathlib import Path

MODELS = {path.stem: path for path in sorted(Path(__file__).with_name("models").glob("*.yaml"))}
