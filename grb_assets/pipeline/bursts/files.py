"""Reconstructing and fitting users' files, with no lake and no Dagster."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError, NoResultError, explain
from grb_assets.files import write_atomically
from grb_assets.lake.schema import Part
from grb_assets.lake.spreadsheet import write_csv
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.engine.workers import spread
from grb_assets.sources.names import lake_key
from grb_assets.sources.readers import ReadOptions, cleaning, read_file

Work = Callable[[LightCurve], Part]


@dataclass
class FileResult:
    """What came of one file."""

    path: Path
    bursts: dict[str | None, list[Part]] = field(default_factory=dict)
    """Rows by the burst's name, which is None if the file gives none."""
    notes: list[str] = field(default_factory=list)
    error: str | None = None


def expand(paths: Iterable[Path]) -> list[Path]:
    """Files, and the files under folders, less hidden ones, each once."""
    found = []
    for path in paths:
        inside = (each for each in sorted(path.rglob("*")) if each.is_file()) if path.is_dir() else None
        found += [path] if inside is None else [each for each in inside if not is_hidden(each.relative_to(path))]
    if not found:
        raise InputError("found no files")
    return list({os.path.realpath(path): path for path in found}.values())


def is_hidden(path: Path) -> bool:
    """Whether a path is a dot file or an office program's lock file, or lies under one."""
    return any(part.startswith((".", "~$")) for part in path.parts)


def distinct_name(burst: str | None, path: Path, is_taken: Callable[[str], bool]) -> str:
    """The burst's name or else the file's stem. If that is taken, more of the path is added."""
    stem, folder = lake_key(path.stem)[:40], lake_key(path.resolve().parent.name)[:25]
    base = burst or lake_key(path.stem)
    choices = [base, *([f"{base[:40]}-{stem}"] if stem != base[:40] else []), f"{base[:40]}-{folder}"]
    number = 1
    while (name := next((each for each in choices if not is_taken(each)), None)) is None:
        number += 1
        choices = [f"{base[:80]}-{number}"]
    return name


def process(paths: Sequence[Path], reading: ReadOptions, work: Work, *, worth_a_process: int) -> Iterator[FileResult]:
    """`work` on every curve of every file, in the order of `paths`."""
    waiting, following = {}, 0
    numbered, chunk = list(enumerate(paths)), 1 + worth_a_process // 10
    for number, result in spread(partial(_one, reading, work), numbered, worth_a_process=worth_a_process, chunk=chunk):
        waiting[number] = result
        while following in waiting:
            yield waiting.pop(following)
            following += 1


def _one(reading: ReadOptions, work: Work, file: tuple[int, Path]) -> tuple[int, FileResult]:
    result = FileResult(path := file[1])
    try:
        curves = read_file(path, reading)
    except NoResultError as error:
        result.notes.append(f"skipped {error}")
        curves = []
    except InputError as error:
        result.error, curves = str(error), []
    for curve in curves:
        where = f"{path} ({curve.name or ''} {curve.band})" if len(curves) > 1 else str(path)
        if curve.dropped:
            result.notes.append(f"{path}: {cleaning.describe(curve.dropped)}")
        try:
            rows = work(curve)
            result.bursts.setdefault(curve.name, []).append(rows)
        except NoResultError as error:
            result.notes.append(f"skipped {where}: {error}")
        except Exception as error:  # One curve's failure must not cost the others their results.
            result.error = f"{where}: {explain(error)}"
    return file[0], result


def save_csv(path: Path, table: str, parts: Sequence[Part], extra: Sequence[str] = ()) -> None:
    """Write rows in a lake table's columns, and `extra` ones."""
    names = [*(column.name for column in TABLES[table].columns), *extra]
    columns: list[list[Any]] = TABLES[table].to_lists(parts, names)
    write_csv(text := io.StringIO(), names, zip(*columns, strict=True))
    write_atomically(path, text.getvalue().encode())
