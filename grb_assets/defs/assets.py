"""Dagster's assets, checks and Launchpad settings, generated from the declarations."""

import os
from collections.abc import Iterator
from typing import Any

import dagster as dg

from grb_assets.defs import execution
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.scope import Scope

PARTITIONS = {
    name: dg.DynamicPartitionsDefinition(name=name) for name, scope in GRAPH.scopes.items() if scope.partitions
}
_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def all_assets() -> list[dg.AssetsDefinition | dg.AssetSpec]:
    """One multi-asset for each op, and the sources as external assets."""
    outside = [
        dg.AssetSpec(node.name, description=node.description, deps=GRAPH.lineage[node.name], group_name=group)
        for node, group in GRAPH.outside.items()
    ]
    return [*map(_multi_asset, dict.fromkeys(scope.op for scope in GRAPH.scopes.values())), *outside]


def _multi_asset(op: str) -> dg.AssetsDefinition:
    """Assets share an op so that one burst or method can fail alone. As separate ops, one error would fail all."""
    scopes = [scope for scope in GRAPH.scopes.values() if scope.op == op]
    assets = [asset for asset in GRAPH.assets if asset.scope in scopes]

    @dg.multi_asset(
        name=op,
        specs=[_spec(asset) for asset in assets],
        check_specs=[dg.AssetCheckSpec(c.name, asset=a.name, description=c.meaning) for a in assets for c in a.checks],
        config_schema=_config(op, scopes),
        required_resource_keys={"lake"},
        can_subset=True,
        backfill_policy=_backfill_policy(scopes),
    )
    def run(context: dg.AssetExecutionContext) -> Iterator[Any]:
        yield from execution.run_op(context, scopes)

    return run


def _spec(asset: Asset) -> dg.AssetSpec:
    table = TABLES[asset.name]
    columns = dg.TableSchema([dg.TableColumn(column.name, column.type, column.description) for column in table.columns])
    return dg.AssetSpec(
        asset.name,
        description=table.meaning,
        deps=GRAPH.lineage[asset.name],
        group_name=asset.group,
        code_version=asset.maker.version,
        partitions_def=PARTITIONS.get(asset.scope.name),
        metadata={"dagster/column_schema": columns, "dagster/table_name": asset.name},
        kinds={"parquet"},
        skippable=True,
    )


def _backfill_policy(scopes: list[Scope]) -> dg.BackfillPolicy | None:
    """On one machine a backfill of bursts is one run. A cluster wants many runs, to share out."""
    partitions = next((scope.partitions for scope in scopes if scope.partitions), None)
    if partitions is None:
        return None
    per_run = int(os.environ.get("GRB_BURSTS_PER_RUN") or 0) if partitions.is_many else 1
    return dg.BackfillPolicy.multi_run(per_run) if per_run else dg.BackfillPolicy.single_run()


def _config(op: str, scopes: list[Scope]) -> dict[str, dg.Field]:
    """No setting has a default here: one that is left out keeps its stored value."""
    fields = {"force": dg.Field(bool, is_required=False, description="Make the assets again even if they are current.")}
    fields["mirror"] = dg.Field(str, is_required=False, description="A folder or URL with the remote files.")
    for scope in scopes:
        if scope.partitions:
            fields[scope.name] = dg.Field(
                [str], is_required=False, description="What to run, if the run has no partitions."
            )
        for group in (scope.settings, scope.lake_settings):
            for name, schema in group.model_json_schema()["properties"].items():
                choices = [dg.EnumValue(choice) for choice in schema.get("enum", ())]
                kind: Any = dg.Enum(f"{op}_{name}", choices) if choices else _TYPES[schema["type"]]
                description = (
                    f"{schema['description']} Left out, it keeps its stored value, at first {schema['default']}."
                )
                fields[name] = dg.Field(kind, is_required=False, description=description)
    return fields
