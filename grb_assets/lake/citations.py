"""The acknowledgements and references that a lake's contents call for."""

from dataclasses import dataclass

from grb_assets.lake.database import Connection

SWIFT = "This work made use of data supplied by the UK Swift Science Data Centre at the University of Leicester."
"""The wording that the centre asks for."""
SWIFT_API = "Swift data were accessed through the swifttools API (https://www.swift.ac.uk/API)."
_HAS_SWIFT = """SELECT grb FROM raw_light_curves WHERE flux_scale != 'simulated'
                UNION ALL SELECT grb FROM swift_catalogue WHERE len(target_ids) > 0"""
_HAS_ANCHOR = "FROM distance_network WHERE anchor = '{}'"
_HAS_ANALYSER = "FROM raw_light_curves WHERE flux_scale = 'burst-analyser'"


@dataclass(frozen=True)
class Reference:
    """`needed_if` is a query that has rows when the lake rests on this work."""

    author: str
    year: int
    journal: str
    volume: str
    pages: str
    used_for: str
    needed_if: str

    @property
    def bibtex(self) -> str:
        """The entry, with its first author."""
        where = (
            {"eprint": self.pages, "archivePrefix": "arXiv"}
            if self.journal == "arXiv"
            else {"volume": self.volume, "pages": self.pages}
        )
        fields = {
            "author": f"{{{self.author}}} and others",
            "year": self.year,
            "journal": self.journal.replace("&", r"\&"),
            **where,
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        return f"% {self.used_for}\n@article{{{self.author.replace('-', '').split()[0]}{self.year},\n{body}}}\n"


REFERENCES = (
    Reference("Evans", 2007, "A&A", "469", "379", "Swift/XRT light curves", _HAS_SWIFT),
    Reference("Evans", 2009, "MNRAS", "397", "1177", "Swift/XRT light curves and live catalogue", _HAS_SWIFT),
    Reference("Evans", 2010, "A&A", "519", "A102", "The Burst Analyser", _HAS_ANALYSER),
    Reference(
        "Lien", 2016, "ApJ", "829", "7", "The Swift/BAT catalogue", "FROM swift_catalogue WHERE peak_source LIKE 'BAT%'"
    ),
    Reference("Sourav", 2023, "arXiv", "", "2310.02602", "BiLSTM reconstruction", "FROM reconstructed_curves"),
    Reference("Willingale", 2007, "ApJ", "662", "1093", "The plateau model", "FROM plateau_fits"),
    Reference(
        "Dainotti",
        2020,
        "ApJ",
        "904",
        "97",
        "The Platinum sample",
        "FROM provenance WHERE (settings ->> 'sample') = 'platinum'",
    ),
    Reference("Scolnic", 2022, "ApJ", "938", "113", "Pantheon+ light curves", "FROM pantheon_plus"),
    Reference("Brout", 2022, "ApJ", "938", "110", "Pantheon+ covariance", "FROM pantheon_plus"),
    Reference("DESI Collaboration", 2025, "arXiv", "", "2503.14738", "DESI DR2", _HAS_ANCHOR.format("pantheon-desi")),
    Reference("Rubin", 2023, "arXiv", "", "2311.12098", "Union3", _HAS_ANCHOR.format("union3")),
    Reference("Favale", 2023, "arXiv", "", "2301.09591", "Cosmic chronometers", _HAS_ANCHOR.format("chronometers")),
    Reference("Moresco", 2020, "arXiv", "", "2003.07362", "Their systematics", _HAS_ANCHOR.format("chronometers")),
    Reference("Mukherjee", 2024, "arXiv", "", "2411.03773", "Neural calibration", "FROM posterior_summary"),
    Reference("Foreman-Mackey", 2013, "PASP", "125", "306", "emcee", "FROM posterior_summary"),
)


def owed(connection: Connection) -> tuple[list[str], list[Reference]]:
    """Sentences for the acknowledgements, and works to cite."""

    def holds(query: str) -> bool:
        return connection.execute(f"SELECT EXISTS ({query})").fetchall() == [(True,)]

    sentences = [sentence for sentence, query in ((SWIFT, _HAS_SWIFT), (SWIFT_API, _HAS_ANALYSER)) if holds(query)]
    return sentences, [reference for reference in REFERENCES if holds(reference.needed_if)]


def bibliography(connection: Connection) -> str:
    """A BibTeX file, with the acknowledgements as its first comment."""
    sentences, references = owed(connection)
    return "\n".join(
        ["".join(f"% Acknowledgements: {sentence}\n" for sentence in sentences), *(r.bibtex for r in references)]
    )
