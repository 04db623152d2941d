"""`init`: a first spec for a table. Each file in `models/starters/` is one choice of `--model`."""

from pathlib import Path

from halvetune import models

_STARTERS = Path(models.__file__).with_name("starters")
MODELS = {path.stem: path for path in sorted(_STARTERS.glob("*.yaml"))}
