"""Commands that read the lake."""

import sys
from collections import Counter, defaultdict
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
    from grb_assets.lake import database, spreadsheet
    from grb_assets.lake.store import Lake

    with database.querying(Lake.open(lake)) as connection:
        if csv:
            result = connection.execute(query)
            rows = chain.from_iterable(iter(lambda: result.fetchmany(10_000), []))
            spreadsheet.write_csv(sys.stdout, [column[0] for column in result.description or ()], rows)
        elif (relation := connection.sql(query)) is not None:
            display.table(relation)


def status(
    names: Annotated[list[str] | None, typer.Argument(help="Bursts; all of the lake's by default.")] = None,
    *,
    every: Annotated[bool, typer.Option("--all", help="List every burst, rather than a few for each reason.")] = False,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Show what is fresh, stale, skipped and failed, and why. Only `grb run` asks the archive for changes."""
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline import status as states
    from grb_assets.pipeline.archive import Archive
    from grb_assets.sources.names import resolve

    archive = Archive(Lake.open(lake))
    found, unknown = (
        resolve([n for n in names if n.upper() != "GRB"], archive.lake.names()) if names else (archive.lake.names(), [])
    )
    bursts = list(states.of_bursts(archive, found))
    counts: Counter[str] = Counter(burst.state for burst in bursts)
    print(f"{len(bursts)} bursts: " + ", ".join(f"{counts[state]} {state}" for state in states.STATES))

    groups = defaultdict(list)
    for each in [*bursts, *(() if names else states.of_shared(archive))]:
        groups[each.state, each.reason].append(each.name)
    for (state, reason), members in sorted(groups.items(), key=lambda item: states.STATES.index(item[0][0])):
        members.sort(key=lambda name: " " not in name and name != "gap_benchmark")
        shown = members if every or names else members[:6]
        more = f" and {len(members) - len(shown)} more" * (len(shown) < len(members))
        print(f"{state:8}{', '.join(shown)}{more}" + f": {reason}" * bool(reason))
    display.finish(unknown)
