"""A lake, and its bursts by name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.store import Lake
from grb_assets.sources import names

if TYPE_CHECKING:
    import duckdb

    from grb_assets.pipeline.publish.figures import Scene

AnyPath = str | os.PathLike[str]


def open_lake(path: AnyPath | None = None) -> "duckdb.DuckDBPyConnection":
    """Connect to a lake's tables as they are now.

    The connection blocks no run. Open it again to see later results.

    Args:
        path: The lake's folder. The default is the variable `GRB_LAKE`, or else `data_lake`.

    Returns:
        A read-only DuckDB connection.

    Raises:
        LakeError: If there is no lake at `path`.

    Example:
        >>> open_lake().sql("SELECT grb, log_ta FROM plateau_fits").df()
    """
    from grb_assets.pipeline.publish import tables

    return tables.connect(Lake.open(folder(path)), reassess=True)


def folder(lake: AnyPath | None) -> Path:
    """The lake that is named, or else the default one."""
    return Path(lake or os.environ.get("GRB_LAKE", "data_lake")).expanduser()


def is_burst_name(source: object, lake: AnyPath | None) -> bool:
    """Whether `source` is text that names no file, and that is typed like a burst's name or is one of the lake's."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110 (it takes text of any length)
        return False
    return bool(names.burst_name(source)) or (folder(lake) / "bursts" / names.lake_key(source)).is_dir()


def scenes(typed: str, lake: AnyPath | None) -> list["Scene"]:
    """All that the lake holds of each of a burst's bands."""
    from grb_assets.pipeline.publish import figures, tables

    store = Lake.open(folder(lake))
    found, unknown = names.resolve([typed], store.names())
    if unknown:
        raise InputError(f"{unknown[0]}; `grb run` fetches a burst")
    with tables.connect(store) as connection:
        bands = figures.scenes(connection, found).get(found[0])
    if not bands:
        raise NoResultError(f"{found[0]} has no curve: {store.record(f'bursts/{found[0]}').reason}")
    return bands
