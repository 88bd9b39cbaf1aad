"""Progress bars, messages and tables on the terminal."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from grb_assets.pipeline.settings import Settings

_ROWS_A_BOX = 9_999
"""DuckDB shows no more at once."""


def note(text: object) -> None:
    """A message for the user, which stays out of piped results."""
    print(text, file=sys.stderr)


@contextmanager
def progress(label: str, items: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """A bar that advances the first time that each of `items` is reported."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress as bars
    from rich.console import Console

    waiting = set(items)
    columns = *bars.Progress.get_default_columns(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task(label, total=len(waiting))

        def advance(item: str) -> None:
            if item in waiting:
                waiting.remove(item)
                bar.advance(task)

        yield advance


def table(relation: "DuckDBPyRelation") -> None:
    """A query's result. Only a terminal gets a shortened one."""
    if sys.stdout.isatty():
        relation.show(max_rows=200, max_width=shutil.get_terminal_size().columns, max_col_width=100)
    else:
        import duckdb

        rows = relation.to_arrow_table()
        for start in range(0, max(len(rows), 1), _ROWS_A_BOX):
            box = duckdb.from_arrow(rows.slice(start, _ROWS_A_BOX))
            box.show(max_rows=_ROWS_A_BOX, max_width=100_000, max_col_width=10_000)


def kept_settings(typed: "Settings", stored: "Settings") -> None:
    """Name the settings that were not typed, and that an earlier run left at another value than the default."""
    untyped = typed.model_dump(exclude={*typed.model_fields_set, "sample", "where", "platinum_cuts"})
    if kept := [
        f"{name} = {getattr(stored, name)}" for name, default in untyped.items() if getattr(stored, name) != default
    ]:
        note(f"Kept from earlier runs: {', '.join(kept)}")


def finish(problems: Sequence[object]) -> None:
    """Print what failed, and exit with 1 if anything did."""
    for problem in problems:
        note(f"error: {problem}")
    if problems:
        raise typer.Exit(1)
