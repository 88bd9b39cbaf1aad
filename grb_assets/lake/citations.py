"""The acknowledgements and references that a lake's contents call for."""

import re
from dataclasses import dataclass
from pathlib import Path

from grb_assets.lake.database import Connection

PATH = Path(__file__).with_name("references.bib")
SWIFT = "This work made use of data supplied by the UK Swift Science Data Centre at the University of Leicester."
"""The wording that the centre asks for."""
SWIFT_API = "Swift data were accessed through the swifttools API (https://www.swift.ac.uk/API)."
_HAS_SWIFT = """SELECT grb FROM raw_light_curves WHERE flux_scale != 'simulated'
                UNION ALL SELECT grb FROM swift_catalogue WHERE len(target_ids) > 0"""
_HAS_ANCHOR = "FROM distance_network WHERE anchor = '{}'"
_HAS_ANALYSER = "FROM raw_light_curves WHERE flux_scale = 'burst-analyser'"
_NEEDED = {
    "Evans2007": ("Swift/XRT light curves", _HAS_SWIFT),
    "Evans2009": ("Swift/XRT light curves and live catalogue", _HAS_SWIFT),
    "Evans2010": ("The Burst Analyser", _HAS_ANALYSER),
    "Lien2016": ("The Swift/BAT catalogue", "FROM swift_catalogue WHERE peak_source LIKE 'BAT%'"),
    "Sourav2023": ("BiLSTM reconstruction", "FROM reconstructed_curves"),
    "Willingale2007": ("The plateau model", "FROM plateau_fits"),
    "Dainotti2020": ("The Platinum sample", "FROM provenance WHERE (settings ->> 'sample') = 'platinum'"),
    "Scolnic2022": ("Pantheon+ light curves", "FROM pantheon_plus"),
    "Brout2022": ("Pantheon+ covariance", "FROM pantheon_plus"),
    "DESI2025": ("DESI DR2", _HAS_ANCHOR.format("pantheon-desi")),
    "Rubin2023": ("Union3", _HAS_ANCHOR.format("union3")),
    "Favale2023": ("Cosmic chronometers", _HAS_ANCHOR.format("chronometers")),
    "Moresco2020": ("Their systematics", _HAS_ANCHOR.format("chronometers")),
    "Mukherjee2024": ("Neural calibration", "FROM posterior_summary"),
    "ForemanMackey2013": ("emcee", "FROM posterior_summary"),
}
"""For each entry of `references.bib`: what it is cited for, and a query that has rows when the lake rests on it."""


@dataclass(frozen=True)
class Reference:
    """One work, as BibTeX and as plain text."""

    used_for: str
    bibtex: str
    cited_as: str
    title: str


def owed(connection: Connection) -> tuple[list[str], list[Reference]]:
    """Sentences for the acknowledgements, and works to cite."""
    from pybtex.database import parse_file

    def holds(query: str) -> bool:
        return connection.execute(f"SELECT EXISTS ({query})").fetchall() == [(True,)]

    sentences = [sentence for sentence, query in ((SWIFT, _HAS_SWIFT), (SWIFT_API, _HAS_ANALYSER)) if holds(query)]
    # The file's own text is passed on, since pybtex would escape an & in a journal's name a second time.
    texts, references = PATH.read_text().strip().split("\n\n"), []
    for text, (key, entry) in zip(texts, parse_file(PATH).entries.items(), strict=True):
        used_for, query = _NEEDED[key]
        if holds(query):
            fields = {name: re.sub(r"[{}\\]", "", value) for name, value in entry.fields.items()}
            authors = " ".join(str(each).strip("{}").replace("others", "et al.") for each in entry.persons["author"])
            place = ", ".join(fields[name] for name in ("year", "journal", "volume", "pages") if name in fields)
            references.append(Reference(used_for, text, f"{authors} {place}", fields.get("title", "")))
    return sentences, references


def bibliography(connection: Connection) -> str:
    """A BibTeX file, with the acknowledgements as its first comment."""
    sentences, references = owed(connection)
    heading = "".join(f"% Acknowledgements: {sentence}\n" for sentence in sentences)
    return "\n".join([heading, *(f"% {each.used_for}\n{each.bibtex}\n" for each in references)])
