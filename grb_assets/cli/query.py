"""Commands that read the lake."""

import sys
from itertools import chain
from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL, such as 'show tables'.")],
    *,
    csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Query the lake's tables."""
    from grb_assets.lake import catalogue, spreadsheet
    from grb_assets.lake.store import Lake

    with catalogue.querying(Lake.open(lake)) as connection:
        if csv:
            result = connection.execute(query)
            rows = chain.from_iterable(iter(lambda: result.fetchmany(10_000), []))
            spreadsheet.write_csv(sys.stdout, [column[0] for column in result.description or ()], rows)
        elif (relation := connection.sql(query)) is not None:
            display.table(relation)
