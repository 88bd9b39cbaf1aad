"""The report's HTML. Templates escape everything, so users' text stays text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grb_assets.files import write_atomically

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Section:
    """Part of a page. Paths are relative to the page."""

    title: str = ""
    text: str = ""
    images: Sequence[str] = ()
    tables: Mapping[str, Rows] = field(default_factory=dict)
    has_pdfs: bool = False
    link: str = ""


def write_index(folder: Path, bursts: Rows, *, is_simulated: bool) -> None:
    """The first page, with its style and script."""
    for name in ("report.css", "table.js"):
        write_atomically(folder / name, Path(__file__).with_name(name).read_bytes())
    title = "Simulated bursts" if is_simulated else "Bursts"
    write_atomically(
        folder / "index.html",
        _templates().get_template("index.html").render(title=title, bursts=bursts, root="").encode(),
    )


def write_page(path: Path, title: str, sections: Sequence[Section], depth: int = 0) -> None:
    """A page `depth` folders below the first."""
    page = _templates().get_template("page.html").render(title=title, sections=sections, root="../" * depth)
    write_atomically(path, page.encode())


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3f}" if abs(value) >= 0.1 else f"{value:.3g}"
    return "" if value is None else str(value)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    return environment
