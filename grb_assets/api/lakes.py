"""A lake, and its bursts by name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.store import Lake
from grb_assets.sources import names

if TYPE_CHECKING:
    import duckdb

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


def curves(typed: str, lake: AnyPath | None) -> list[LightCurve]:
    """A burst's bands, the fullest first. Only its own files are opened, so a loop over bursts stays quick."""
    from grb_assets.pipeline.bursts.raw_light_curves import stored_curves

    store, name = Lake.open(folder(lake)), names.lake_key(typed)
    if not (record := store.record(f"bursts/{name}")).entries:
        found, unknown = names.resolve([typed], store.names())
        if unknown:
            raise InputError(f"{unknown[0]}; `grb run` fetches a burst")
        record = store.record(f"bursts/{found[0]}")
    if not (bands := stored_curves(store, record)):
        raise NoResultError(f"{record.name} has no curve: {record.reason}")
    return sorted(bands.values(), key=lambda curve: (-len(curve.time_s), curve.band))
