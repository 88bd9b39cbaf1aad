"""From the names and samples that a user gives to the bursts of a lake."""

from collections.abc import Sequence
from typing import Literal

from grb_assets.errors import InputError
from grb_assets.lake.store import Lake
from grb_assets.lake.views import PAPER_BURSTS
from grb_assets.pipeline.bursts import swift_catalogue
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.scope import Changes, Partitions, Resolved, Scope
from grb_assets.pipeline.settings import BurstSettings, MethodSettings, ProductSettings
from grb_assets.sources import names, platinum

SampleName = Literal["paper", "platinum", "all"]
_CATALOGUE_ALONE = Graph((swift_catalogue.SWIFT_CATALOGUE,), f"{__name__}:_CATALOGUE_ALONE")


def update_catalogue(env: Environment) -> list[str]:
    """Fetch the list of bursts and its tables. It raises if there is no list, and gives what else went wrong."""
    Run(_CATALOGUE_ALONE, env, frozenset(["swift_catalogue"])).complete()
    return env.lake.record(swift_catalogue.CATALOGUE.folder).warnings


def set_product(lake: Lake, product: str | None) -> None:
    """Choose the archive product that the lake fetches from now on."""
    if not product or product == lake.settings["product"]:
        return
    if lake.settings["product"] == "simulated":
        raise InputError("this lake holds the simulated sample; real bursts need a lake of their own (--lake)")
    lake.configure(product=product)


def lake_names(lake: Lake, of_archive: Sequence[str]) -> list[str]:
    """The archive's names, spelled as the lake already has them, so that one burst never gets two records."""
    own = {names.identity(name): name for name in lake.names()}
    return [own.get(names.identity(name), name) for name in of_archive]


def of_sample(env: Environment, sample: SampleName) -> list[str]:
    """A named sample's bursts."""
    if sample == "platinum":
        return platinum.parse(platinum.fetch(env.remote)).grb.tolist()
    if sample == "paper":
        return [name for name in PAPER_BURSTS if names.identity(name) in swift_catalogue.listed(env.lake)]
    return listed(env)


def are_imported(lake: Lake, typed: Sequence[str]) -> bool:
    """Whether all of `typed` are imported bursts, which need no archive."""
    found, unknown = names.resolve(typed, lake.names())
    return not unknown and all(lake.record(BURSTS.owner(name)).is_imported for name in found)


def listed(env: Environment) -> list[str]:
    """Every burst of the stored catalogue or of the lake, spelled as the lake has it."""
    own = env.lake.names()
    in_catalogue = {identity: row["grb"] for identity, row in swift_catalogue.listed(env.lake).items()}
    return sorted({*(in_catalogue | {names.identity(name): name for name in own}).values(), *own})


def _resolve(env: Environment, typed: Sequence[str], changes: Changes) -> Resolved:
    """The catalogue is fetched only if a name is not in the stored one."""
    set_product(env.lake, changes.get("product"))
    in_catalogue = swift_catalogue.listed(env.lake)
    unlisted = [text for text in typed if names.identity(names.lake_key(text)) not in in_catalogue]
    if unlisted and not are_imported(env.lake, unlisted):
        update_catalogue(env)
    found, errors = names.match(typed, listed(env))
    return Resolved(found, problems=[str(error) for error in errors])


BURSTS = Scope(
    name="bursts",
    folder="bursts/",
    op="bursts",
    settings=BurstSettings,
    lake_settings=ProductSettings,
    partitions=Partitions(
        resolve=_resolve,
        listed=listed,
        listed_by="swift_catalogue",
        is_many=True,
        is_slow=lambda changes: changes.get("method") == "paper",
    ),
    variant=lambda settings: settings.method,
    variant_settings=tuple(MethodSettings.model_fields),
)
