"""What the UI shows of an asset, taken from its table's declaration and its manifest entries."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dagster as dg

from grb_assets.files import digest
from grb_assets.lake.manifest import Entry, Record
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.checks import Check


def described(asset: str) -> dict[str, Any]:
    """The description, kinds and column schema of the asset's table."""
    table = TABLES[asset]
    schema = dg.TableSchema([dg.TableColumn(c.name, c.type, c.description) for c in table.columns])
    metadata = {"dagster/column_schema": schema, "dagster/table_name": asset}
    return {"description": table.meaning, "metadata": metadata, "kinds": {"parquet"}}


def data_version(entries: Iterable[Entry]) -> str:
    """One hash for all variants of an asset."""
    return digest(sorted(entry.data_version for entry in entries))


def image(path: Path) -> dg.MetadataValue:
    """A PNG file, inline."""
    return dg.MetadataValue.md(f"![figure](data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()})")


def made(lake: Lake, record: Record, asset: str, entries: dict[str, Entry]) -> dict[str, Any]:
    """Row counts, notes and figures."""
    metadata: dict[str, Any] = {"dagster/row_count": sum(entry.rows.get(asset, 0) for entry in entries.values())}
    for name, entry in entries.items():
        if name.partition("/")[0] != asset:
            continue
        metadata |= {key: value for key, value in entry.notes.items() if value}
        if "figure" in entry.files and (path := lake.root / record.owner / entry.files["figure"]).exists():
            metadata[f"figure {name.partition('/')[2]}".strip()] = image(path)
    return metadata


def result(lake: Lake, record: Record, asset: str, entries: dict[str, Entry] | None = None) -> dg.MaterializeResult:
    """An unpartitioned asset's materialisation."""
    entries = record.of_asset(asset) if entries is None else entries
    version = dg.DataVersion(data_version(entries.values()))
    return dg.MaterializeResult(asset_key=asset, metadata=made(lake, record, asset, entries), data_version=version)


def verdict(check: Check, findings: list[str]) -> dg.AssetCheckResult:
    """A check's result: it passes if it found nothing."""
    return dg.AssetCheckResult(
        passed=not findings,
        asset_key=check.asset,
        check_name=check.name,
        severity=dg.AssetCheckSeverity.ERROR if check.is_error else dg.AssetCheckSeverity.WARN,
        description="; ".join(findings[:20]) or check.meaning,
        metadata={"findings": len(findings)},
    )
