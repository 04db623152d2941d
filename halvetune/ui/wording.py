"""Numbers, times and users' values as short, safe text."""

import math
import re
from typing import Any

# A terminal would act on these.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], str(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def score(value: float) -> str:
    """Five significant digits, with trailing zeros so that columns line up."""
    if not 1e-3 <= abs(value) < 1e9:
        return f"{value:.4g}"
    return f"{value:,.{max(0, min(4, 4 - math.floor(math.log10(abs(value)))))}f}"


def difference(value: float, sign: str = "") -> str:
    """Two significant digits, but 1,234 rather than 1.2e+03."""
    return f"{value:{sign},.0f}" if 10 <= abs(value) < 1e9 else f"{value:{sign}.2g}"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f}s" if seconds < 9.95 else f"{seconds:.0f}s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}m {seconds:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"


def resource_name(resource: str) -> str:
    return "rows" if resource == "n_samples" else printable(resource.rpartition("__")[2])


def value(form: Any) -> str:
    match form:
        case None:
            return "null"
        case bool():
            return str(form).lower()
        case float():
            return repr(float(f"{form:.3g}"))
        case {"class": str(path), "params": dict(arguments)} if arguments:
            return f"{path.rpartition('.')[2]}({params(arguments)})"
        case {"class": str(path)} | {"function": str(path)}:
            return path.rpartition(".")[2]
        case {"tuple": list(items)} | list(items):
            return f"[{','.join(map(value, items))}]"
        case dict():
            return "{" + ",".join(f"{value(key)}:{value(item)}" for key, item in form.items()) + "}"
    return printable(form).replace("\n", "\\n")


def params(forms: dict[str, Any]) -> str:
    return " ".join(f"{printable(name)}={value(form)}" for name, form in forms.items())
