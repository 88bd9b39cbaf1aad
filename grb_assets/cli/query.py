"""Commands that read the lake."""

import sys
from collections import Counter, defaultdict
from itertools import chain
from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, environment

_NAMES_A_LINE = 8


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL, such as 'show tables'.")],
    *,
    csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Query the lake's tables."""
    from grb_assets.lake import spreadsheet
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.publish import tables

    with tables.querying(Lake.open(lake), query) as connection:
        for warning in tables.stale_in(connection, query):
            display.note(f"warning: {warning}")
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
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.bursts.selection import BURSTS
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import status as summaries
    from grb_assets.sources.names import resolve

    survey = Survey(GRAPH, environment(lake))
    held = survey.keys(BURSTS)
    found, unknown = resolve([name for name in names if name.upper() != "GRB"], held) if names else (held, [])
    bursts = summaries.of_bursts(survey, found)
    counts: Counter[str] = Counter(burst.state for burst in bursts)
    print(f"{len(bursts)} bursts: " + ", ".join(f"{counts[state]} {state}" for state in summaries.STATES))

    groups = defaultdict(list)
    for each in bursts if names else [*summaries.of_the_rest(survey), *bursts]:
        groups[each.state, each.reason].append(each.name)
    for (state, reason), members in sorted(groups.items(), key=lambda item: summaries.STATES.index(item[0][0])):
        shown = members if every or names else members[:_NAMES_A_LINE]
        more = f" and {len(members) - len(shown)} more" if len(shown) < len(members) else ""
        print(f"{state:8}{', '.join(shown)}{more}{': ' if reason else ''}{reason}")
    for owner in survey.env.lake.strays():
        display.note(f"warning: {owner} is ignored, since it is a copied or renamed folder")
    display.finish(unknown)
