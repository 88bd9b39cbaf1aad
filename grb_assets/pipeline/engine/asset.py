"""How an asset is declared. Staleness, the runner, Dagster's definitions and the docs' graph all read these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grb_assets.lake.manifest import Record
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.scope import Scope

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grb_assets.pipeline.engine.inputs import Inputs
    from grb_assets.pipeline.engine.output import Output

AnySettings = Any
"""An instance of the settings class of the asset's scope."""


def always(settings: AnySettings) -> bool:
    """The condition of an input that every step of its asset reads."""
    return True


@dataclass(frozen=True)
class Given:
    """What a source holds for one step, together with its version, so that the two cannot differ."""

    value: Any
    version: str
    details: Mapping[str, str] = field(default_factory=dict)
    """Further things that count as part of the version, by name."""
    trouble: str = ""
    """Why the source should be fetched again, though the results made from it still hold."""


@dataclass(frozen=True, eq=False)
class Source:
    """An input from outside the lake, which people edit or the archive changes."""

    name: str
    description: str
    read: Callable[[Environment, Record, AnySettings], Given | None]
    """Asks no server. It gives None if the source plays no part for this record."""
    fetch: Callable[[Environment, Record, AnySettings], None] | None = None
    """Brings the lake's copy up to date. Only runs call it."""
    validate: Callable[[Environment], list[str]] | None = None
    """Raises if the source is so wrong that no run should start. It gives warnings of lesser faults."""


@dataclass(frozen=True)
class Read:
    """An input that is not simply read by every step: an asset, a source, or the path of a file that ships."""

    target: "Asset | Source | Path"
    when: Callable[[AnySettings], bool] = always
    variant: str | None = None
    """Which of an asset's variants. By default it is the one that the reader's settings lead to."""
    is_followed: bool = True
    """Whether a change in it makes the reader stale. If not, it is only read when the reader is made anyway."""
    through: "Bridge | None" = None


@dataclass(frozen=True)
class Bridge:
    """A name in the lineage for assets that only some partitions of their reader come from."""

    name: str
    description: str


@dataclass(frozen=True)
class Check:
    """A query that gives one line for everything that is wrong. `$1` is the partition, if the asset has any."""

    name: str
    meaning: str
    query: str
    is_error: bool = False
    """An error fails its command. Anything else is a warning."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    """A table of the lake, and how it is made. A step makes one variant of it, for one partition."""

    name: str
    """Also the name of its table."""
    group: str
    scope: Scope
    """What it is partitioned by, and where it is stored."""
    version: str = "1"
    """Raise it when the asset's numbers change, which makes stored results stale."""
    reads: tuple["Asset | Source | Path | Read", ...] = ()
    settings: tuple[str, ...] | Callable[[AnySettings], Iterable[str]] = ()
    """The names of the settings that affect it."""
    compute: Callable[["Inputs", "Output"], None] | None = None
    """None for a table that another asset writes, or that only shows the manifests."""
    made_with: "Asset | None" = None
    """The asset whose step also writes this table."""

    variant: Callable[[AnySettings], str] | None = None
    """The name of the variant that some settings make. Without it, the asset is made once."""
    cases: Callable[[AnySettings, Sequence[AnySettings]], Iterable[AnySettings]] | None = None
    """The settings of each variant, given the latest settings and those of the scope's variants, the default."""
    variant_version: Callable[[AnySettings], str] | None = None
    """A version that only some variants depend on, such as their method's."""

    shows: Callable[["Inputs"], dict[str, Any]] | None = None
    """The main values of a result, for the UI. It can also read the result itself."""
    draws: Callable[["Inputs"], Mapping[str, "Figure | bytes"]] | None = None
    """Its figures by name, likewise. Bytes are a PNG file."""
    checks: tuple[Check, ...] = ()

    @property
    def maker(self) -> "Asset":
        """The asset whose step writes this one's table."""
        return self.made_with or self

    @property
    def is_live(self) -> bool:
        """Whether its table only shows the manifests, and so is never stale."""
        return self.maker.compute is None

    @cached_property
    def side_tables(self) -> tuple[str, ...]:
        """The tables that are written `beside` its own."""
        return tuple(table.name for table in TABLES.values() if table.beside == self.name)

    @cached_property
    def inputs(self) -> tuple[Read, ...]:
        """All of `reads`, in one form."""
        return tuple(each if isinstance(each, Read) else Read(each) for each in self.reads)
