"""The tables that describe Swift's bursts: where each is, how it is fetched, and its rows as text."""

import csv
import html
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from grb_assets.errors import ArchiveError, GrbError, InputError, NoAnswerError, UnreachableError
from grb_assets.sources.names import burst_name, identity
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import api

Row = dict[str, str]
SIGMAS_IN_90 = 1.645
"""The archive's errors are 90% intervals."""

# Columns of the Swift GRB table, as its text export names them.
T90 = "BAT T90 [sec]"
FLUENCE = "BAT Fluence (15-150 keV) [10^-7 erg/cm^2]"
PEAK = "BAT 1-sec Peak Photon Flux (15-150 keV) [ph/cm^2/sec]"
PEAK_ERROR = "BAT 1-sec Peak Photon Flux 90% Error (15-150 keV) [ph/cm^2/sec]"
BAT_INDEX = "BAT Photon Index (15-150 keV) (PL = simple power-law, CPL = cutoff power-law)"
XRT_INDEX = "XRT Spectral Index (Gamma)"
API_COLUMNS = {
    "Name": "GRB",
    "BAT_T90": T90,
    "BAT_Fluence": FLUENCE,
    "BAT_1s_Peak_Photon_Flux": PEAK,
    "BAT_1s_Peak_Photon_Flux_err": PEAK_ERROR,
    "BAT_Gamma": BAT_INDEX,
    "XRT_Gamma": XRT_INDEX,
    "Redshift": "Redshift",
}


@dataclass(frozen=True)
class Table:
    """One file of the catalogue."""

    location: str
    split: Callable[[str], list[Row]]
    """From its text to its rows, each with the burst's name under `GRB`."""
    needs: tuple[str, ...] = ()
    """A file that lacks one of these columns is refused."""

    def parse(self, data: bytes) -> dict[str, Row]:
        """Its rows by the identity of their burst. Of several rows for one burst, the first counts."""
        rows = [row for row in self.split(data.decode("utf-8-sig", "replace")) if burst_name(row.get("GRB", ""))]
        if not rows:
            raise InputError("expected a table of bursts")
        if missing := [column for column in self.needs if all(column not in row for row in rows)]:
            raise InputError(f"expected the column {missing[0]!r}")
        return {identity(row["GRB"]): row for row in reversed(rows)}


def number(text: str | None) -> float | None:
    """A cell's value, or None for N/A and any other text."""
    try:
        return value if math.isfinite(value := float(text or "")) else None
    except ValueError:
        return None


def _separated_by(separator: str) -> Callable[[str], list[Row]]:
    def split(text: str) -> list[Row]:
        return list(csv.DictReader(io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_NONE, restval=""))

    return split


def _piped(text: str) -> list[Row]:
    """BAT's tables. `best_model.txt` has no header, and the others have theirs in a comment."""
    lines = [[cell.strip() for cell in line.lstrip("# ").split("|")] for line in text.splitlines() if "|" in line]
    header = next((line for line in lines if line[0] in ("GRBname", "GRB")), ["GRBname", "Trig_ID", "model"])
    columns = ["GRB", *(name.partition(" (when")[0] for name in header[1:])]
    return [dict(zip(columns, line, strict=False)) for line in lines]


def _live_page(text: str) -> list[Row]:
    """The live catalogue comes inside `<pre>`, with powers of ten in HTML."""
    plain = re.sub(r"&times;10<sup>(-?\d+)</sup>", r"e\1", text)
    return _piped(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", plain)))


def _names(text: str) -> list[Row]:
    return [{"GRB": name} for name in re.findall(r"^GRB\w+", text, re.MULTILINE)]


def _live_query() -> str:
    """The request that the catalogue's own page makes for all its columns."""

    def of_segments(count: int, endings: tuple[str, ...]) -> str:
        return "".join(f",{segment}{ending}" for segment in range(1, count + 1) for ending in endings)

    with_error, averages = of_segments(6, ("", "e")), ",nh,nhe,gamma,gammae,flux,fluxe,fluxu"
    columns = {
        "sumcols": ",ra,dec,poserr,numbreaks,lctype,gal,z",
        "acols": with_error,
        "bcols": of_segments(5, ("", "e")),
        **dict.fromkeys(("nhwtcols", "gwtcols", "nhpccols", "gpccols"), with_error),
        **dict.fromkeys(("fwtcols", "fpccols"), of_segments(6, ("", "e", "u"))),
        **dict.fromkeys(("tavwtcols", "tavpccols"), averages),
        "fcols": ",flux11,flux24",
    }
    return "ascii=2" + "".join(f"&{name}={value}" for name, value in columns.items()) + "&sex=&sex=0"


_BAT = "swift.gsfc.nasa.gov/results/batgrbcat/summary_cflux"
_FIT = ("alpha", "norm", "enorm")
TABLES = {
    "xrt": Table(
        f"www.swift.ac.uk/xrt_live_cat/getTable_txt.php?{_live_query()}", _live_page, ("Redshift", "Ave_Gamma_PC")
    ),
    "live": Table("saved/xrt_live_catalogue.csv", _separated_by(";"), ("Redshift",)),
    "table": Table("saved/swift_grb_table.txt", _separated_by("\t"), ("Redshift",)),
    "general": Table(f"{_BAT}/summary_general_info/summary_general.txt", _piped, ("T90",)),
    "redshifts": Table(f"{_BAT}/summary_general_info/GRBlist_redshift_BAT.txt", _piped, ("z", "Method", "Ref.")),
    "EE": Table(f"{_BAT}/summary_GRBlist/GRBlist_short_GRB_with_EE.txt", _names),
    "maybe EE": Table(f"{_BAT}/summary_GRBlist/GRBlist_maybe_short_GRB_with_EE.txt", _names),
    "best": Table(f"{_BAT}/summary_1s_peak/best_model.txt", _piped),
    "PL": Table(f"{_BAT}/summary_1s_peak/summary_pow_parameters.txt", _piped, _FIT),
    "CPL": Table(f"{_BAT}/summary_1s_peak/summary_cutpow_parameters.txt", _piped, (*_FIT, "Epeak")),
    "PL flux": Table(f"{_BAT}/summary_1s_peak/summary_pow_photon_flux.txt", _piped, ("15_150kev",)),
    "CPL flux": Table(f"{_BAT}/summary_1s_peak/summary_cutpow_photon_flux.txt", _piped, ("15_150kev",)),
}
"""`live` is a mirror's export of `xrt`, the XRT live catalogue. `table` is the Swift GRB table."""


def fetch_one(remote: Remote, name: str) -> tuple[str, bytes]:
    """A table's current version, with the name of the table that gave it: a mirror may have `live` for `xrt`."""
    table = TABLES[name]
    if name == "table" and not remote.mirror:
        remote.accept(table.location, export := api.grb_table(remote, API_COLUMNS), table.parse)
        return name, export
    for choice in (name, "live") if name == "xrt" and remote.mirror else (name,):
        if (data := remote.get(TABLES[choice].location, TABLES[choice].parse)) is not None:
            return choice, data
    raise ArchiveError(f"{table.location.partition('?')[0]} is missing")


def fetch(remote: Remote) -> list[str]:
    """Bring the download cache up to date, and say what went wrong. A table that fails keeps its last version."""
    problems, unreachable = [], set()
    for name, table in TABLES.items():
        host = remote.mirror or table.location.partition("/")[0]
        if name == "live" or host in unreachable:
            continue
        try:
            fetch_one(remote, name)
        except GrbError as error:
            problems.append(str(error))
            if isinstance(error, UnreachableError | NoAnswerError):
                unreachable.add(host)
    return problems
