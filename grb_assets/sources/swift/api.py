"""Products with no fixed URL, fetched through swifttools and written as a mirror's `saved/` exports are."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from grb_assets.errors import ArchiveError, NoResultError
from grb_assets.sources.remote import Remote

_CURVE_COLUMNS = ["Time", "TimePos", "TimeNeg", "Flux", "FluxPos", "FluxNeg"]
_API_ERROR = "An error occurred processing your request"
_NOTHING_THERE = re.compile(
    r"\b(no such|unknown|no|cannot find|could not find|unable to find)( \w+){0,2} "
    r"(target|targetid|grb|object|data|light ?curve|burst analyser)\b(?! ?(base|server|service))"
    r"|\b(target|targetid|grb|object|data|light ?curve)( \w+){0,2} (not found|does not exist)",
    re.IGNORECASE,
)
"""How a server says that it has nothing for a target. Any other words mean that the service is in trouble."""
_LENT = threading.Lock()


@contextmanager
def _client(remote: Remote) -> Iterator[None]:
    """swifttools posts with no time-out or retry and takes no session, so it is lent ours."""
    from swifttools.ukssdc import main

    with _LENT, patch.object(main, "requests", SimpleNamespace(post=partial(remote.send, "POST"))):
        try:
            yield
        except (RuntimeError, ValueError, KeyError) as error:
            # The API reports its own errors inside a 200 answer, and swifttools starts them all the same way.
            is_absent = _NOTHING_THERE.search(str(error).partition(_API_ERROR)[2])
            raise (NoResultError if is_absent else ArchiveError)(f"the Swift API gave no data: {error}") from error


def burst_analyser(remote: Remote, target_id: str) -> bytes | None:
    """The Burst Analyser's unabsorbed 0.3-10 keV XRT flux, as QDP; None if the target has none."""
    from swifttools.ukssdc.data import GRB

    try:
        with _client(remote):
            reply = GRB.getBurstAnalyser(targetID=int(target_id), instruments=["XRT"], returnData=True, saveData=False)
    except NoResultError:
        return None
    sections = []
    for dataset in reply.get("XRT", {}).get("Datasets", []):
        band, mode, *variant = dataset.split("_")
        if band == "XRTBand":
            rows = reply["XRT"][dataset][_CURVE_COLUMNS].to_csv(sep="\t", header=False, index=False, na_rep="nan")
            sections.append(f"! {'_'.join([f'xrt{mode.lower()}flux', *variant])}\n{rows}")
    return ("READ TERR 1 2\n" + "NO NO NO NO NO NO\n".join(sections)).encode() if sections else None


def grb_table(remote: Remote, columns: dict[str, str]) -> bytes:
    """Every row of the Swift GRB table, with tabs. `columns` maps the API's names to the export's."""
    from swifttools.ukssdc.query import GRBQuery

    with _client(remote):
        query = GRBQuery(cat="SDC_GRB")
        served = {name.lower(): name for name in query.metadata["ColName"]}
        if missing := [name for name in columns if name.lower() not in served]:
            raise ArchiveError(f"the Swift GRB table has no column {', '.join(missing)}")
        query.addCol([served[name.lower()] for name in columns])
        query.maxRows = None  # The default stops after the first page.
        query.submit()
        renamed = query.results.rename(columns={served[name.lower()]: ours for name, ours in columns.items()})
        return renamed[list(columns.values())].to_csv(sep="\t", index=False).encode()
