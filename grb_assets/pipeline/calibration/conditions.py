"""A user's `--where`: one SQL condition, on rows that are in memory. It can reach no file and no other table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grb_assets.errors import InputError
from grb_assets.lake.tables import TABLES

if TYPE_CHECKING:
    import duckdb

Row = dict[str, Any]


@dataclass(frozen=True)
class Condition:
    """One of the parts that AND joins."""

    sql: str
    columns: frozenset[str]

    def holds(self, tables: Mapping[str, Sequence[Row]]) -> list[bool]:
        """For each row. The tables' rows stand side by side, in one order, and a row that is NULL there fails."""
        import pyarrow as pa

        columns: dict[str, Any] = {}
        for name, rows in reversed(list(tables.items())):
            typed = pa.Table.from_pylist(list(rows), TABLES[name].arrow_schema)
            columns |= dict(zip(typed.column_names, typed.columns, strict=True))
        with _connection() as connection:
            found = (
                connection.from_arrow(pa.table(columns)).select(f"coalesce(({self.sql})::BOOLEAN, false)").fetchall()
            )
        return [holds for (holds,) in found]


@contextmanager
def _connection() -> Iterator["duckdb.DuckDBPyConnection"]:
    import duckdb

    try:
        with duckdb.connect(config={"enable_external_access": False, "threads": 1}) as connection:
            yield connection
    except duckdb.Error as error:
        raise InputError(f"--where: {' '.join(str(error).split('LINE')[0].split())}") from error


def parse(where: str) -> list[Condition]:
    """The parts of `where`."""
    if not where:
        return []
    with _connection() as connection:
        ((text,),) = connection.execute("SELECT json_serialize_sql($1::VARCHAR)", [f"SELECT {where}"]).fetchall()
        if (tree := json.loads(text))["error"]:
            raise InputError(f"--where: {tree['error_message']}")
        select = tree["statements"][0]["node"]
        is_bare = select.get("from_table", {}).get("type") == "EMPTY" and not (
            select["where_clause"] or select["modifiers"]
        )
        if len(tree["statements"]) > 1 or not is_bare or len(select["select_list"]) > 1 or '"SUBQUERY"' in text:
            raise InputError(
                f"expected --where to be one condition on columns, such as 'z < 2 AND alpha > 1', got {where!r}"
            )
        whole, found = select["select_list"][0], []
        for part in whole["children"] if whole["type"] == "CONJUNCTION_AND" else [whole]:
            for column in (named := list(_columns(part))):
                column["column_names"] = column["column_names"][-1:]  # Without its table.
            select["select_list"] = [part | {"alias": ""}]
            ((sql,),) = connection.execute("SELECT json_deserialize_sql($1::JSON)", [json.dumps(tree)]).fetchall()
            found.append(Condition(sql.removeprefix("SELECT "), frozenset(c["column_names"][0].lower() for c in named)))
    return found


def _columns(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and node.get("type") == "COLUMN_REF":
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _columns(child)
