"""Products with no fixed URL, fetched through swifttools and written as a mirror's `saved/` exports are."""

from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from types import SimpleNamespace
from unittest.mock import patch

from grb_assets.errors import ArchiveError, NoResultError
from grb_assets.sources.remote import Remote

_CURVE_COLUMNS = ["Time", "TimePos", "TimeNeg", "Flux", "FluxPos", "FluxNeg"]


@contextmanager
def _client(remote: Remote) -> Iterator[None]:
    """swifttools posts with no time-out or retry and takes no session, so it is lent ours."""
    from swifttools.ukssdc import main

    with patch.object(main, "requests", SimpleNamespace(post=partial(remote.send, "POST"))):
        try:
            with redirect_stdout(StringIO()):
                yield
        except (RuntimeError, ValueError, KeyError) as error:
            # The API reports its own errors, such as an unknown target, inside a 200 answer.
            kind = NoResultError if "An error occurred processing your request" in str(error) else ArchiveError
            raise kind(f"the Swift API gave no data: {error}") from error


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


def table(remote: Remote, catalogue: str, columns: dict[str, str], separator: str) -> bytes:
    """Every row of a `GRBQuery` catalogue. `columns` maps the API's names to the export's."""
    from swifttools.ukssdc.query import GRBQuery

    with _client(remote):
        query = GRBQuery(cat=catalogue)
        served = {name.lower(): name for name in query.metadata["ColName"]}
        query.addCol([served[name.lower()] for name in columns])
        query.maxRows = None  # The default stops after the first page.
        query.submit()
        renamed = query.results.rename(columns={served[name.lower()]: ours for name, ours in columns.items()})
        return renamed[list(columns.values())].to_csv(sep=separator, index=False).encode()
