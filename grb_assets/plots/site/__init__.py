"""The report's HTML. Templates escape everything, so users' text stays text."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grb_assets.digits import rounded
from grb_assets.files import write_atomically
from grb_assets.plots import light_curves
from grb_assets.plots.charts import power_of_ten
from grb_assets.plots.site import svg

_FOLDERS = re.compile(r"""(?<![^\s"'(=])(?:/|[A-Za-z]:\\+)(?=\S)(?:[^/\\"'\n:]+[/\\]+)+""")


def write_page(folder: Path, page: str, template: str, **content: Any) -> None:
    """Fill a template of this package. `page` is relative to the site's `folder`."""
    html = _templates().get_template(f"{template}.html").render(root="../" * page.count("/"), **content)
    write_atomically(folder / page, html.encode(), durably=False)


def write_scripts(folder: Path, data: dict[str, Any]) -> None:
    """The style and the scripts, which know `data` as LAKE. A page that is opened as a file cannot fetch it."""
    for path in (path for pattern in ("*.css", "*.js") for path in Path(__file__).parent.glob(pattern)):
        write_atomically(folder / path.name, path.read_bytes())
    write_atomically(folder / "lake.js", f"const LAKE = {json.dumps(data, separators=(',', ':'))};\n".encode())


def _number(value: Any, error: float | None = None, name: str = "") -> str:
    """A cell of any type, and a number with its error."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    digits = rounded(value, error, name=name)
    text = " ± ".join([digits.value, *digits.errors]).replace("-", "\N{MINUS SIGN}")
    if not digits.exponent:
        return text
    return f"{f'({text})' if digits.errors else text} \N{MULTIPLICATION SIGN} {power_of_ten(digits.exponent)}"


def _seconds(time_s: float) -> str:
    return f"{float(f'{time_s:.3g}'):,.10g}"


def _without_folders(text: str | None) -> str:
    """A report is passed around, so of an absolute path it shows only the file's name."""
    return _FOLDERS.sub("", text or "")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": _number,
        "pm": lambda row, name: _number(row[name], row[f"{name}_err"]),
        "seconds": _seconds,
        "without_folders": _without_folders,
        "spaced": light_curves.spaced,
        "unit": light_curves.unit_label,
        "drawn": svg.drawn,
    }
    environment.globals["MODELS"] = light_curves.MODEL_NAMES
    return environment
