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
from grb_assets.files import write_output
from grb_assets.lake.schema import Part
from grb_assets.lake.spreadsheet import write_csv
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.engine.workers import spread
from grb_assets.sources.names import lake_key
from grb_assets.sources.readers import ReadOptions, account, inspect, load

Work = Callable[[LightCurve], Sequence[Part]]
_COLUMNS_THAT_TELL = 6
"""A file that starts with this many of a table's columns is ours, whichever release wrote it."""


@dataclass
class FileResult:
    """What came of one file."""

    path: Path
    bursts: dict[str | None, list[Part]] = field(default_factory=dict)
    """Rows by the burst's name, which is None if the file gives none."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def expand(paths: Iterable[Path]) -> list[Path]:
    """Files, and the files under folders, each once. Hidden files and lakes are passed over."""
    found = []
    for path in paths:
        if _is_lake(path):
            raise InputError(f"{path} is a lake; name your own files, or a folder of them")
        found += sorted(_inside(path)) if path.is_dir() else [path]
    if not found:
        raise InputError("found no files")
    return list({os.path.realpath(path): path for path in found}.values())


def _is_lake(folder: Path) -> bool:
    return (folder / "lake.json").is_file()


def _inside(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if is_hidden(Path(path.name)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path.is_symlink() or _is_lake(path)):
            yield from _inside(path)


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
        found = inspect(load(path), str(path), reading)
        result.notes.append(f"{path}: {account.one_line(found)}")
        curves = found.curves
    except NoResultError as error:
        result.notes.append(f"skipped {error}")
        curves = []
    except InputError as error:
        result.errors, curves = [str(error)], []
    for curve in curves:
        where = f"{path} ({curve.name or ''} {curve.band})" if len(curves) > 1 else str(path)
        try:
            rows = work(curve)
            result.bursts.setdefault(curve.name, []).extend(rows)
        except NoResultError as error:
            result.notes.append(f"skipped {where}: {error}")
        except Exception as error:  # One curve's failure must not cost the others their results.
            result.errors.append(f"{where}: {explain(error)}")
    return file[0], result


def is_users(path: Path, table: str) -> bool:
    """Whether `path` holds something that `save_csv` did not write."""
    if not path.is_file() or not path.stat().st_size:
        return path.is_dir()
    opening = ",".join(column.name for column in TABLES[table].columns[:_COLUMNS_THAT_TELL]).encode()
    with path.open("rb") as file:
        return file.read(len(opening)) != opening


def save_csv(path: Path, table: str, parts: Sequence[Part], extra: Sequence[str] = ()) -> None:
    """Write rows in a lake table's columns, and `extra` ones."""
    names = [*(column.name for column in TABLES[table].columns), *extra]
    columns: list[list[Any]] = TABLES[table].to_lists(parts, names)
    write_csv(text := io.StringIO(), names, zip(*columns, strict=True))
    write_output(path, text.getvalue().encode())
