"""From the names and samples that a user gives to the bursts of a lake."""

from collections.abc import Sequence
from typing import Literal, get_args

from grb_assets.errors import InputError
from grb_assets.lake.store import Lake
from grb_assets.lake.views import PAPER_BURSTS
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.settings import Product
from grb_assets.sources import names, platinum

SampleName = Literal["paper", "platinum", "all"]


def set_product(lake: Lake, product: str | None) -> None:
    """Choose the archive product that the lake fetches from now on."""
    if not product or product == lake.settings["product"]:
        return
    if product not in get_args(Product):
        raise InputError(f"expected the product {' or '.join(get_args(Product))}, got {product!r}")
    if lake.settings["product"] == "simulated":
        raise InputError("this lake holds the simulated sample; real bursts need a lake of their own (--lake)")
    lake.configure(product=product)


def resolve(archive: Archive, typed: Sequence[str]) -> tuple[list[str], list[InputError]]:
    """Names of the lake's own bursts first, so that one burst never gets two records."""
    return names.resolve(typed, {*archive.lake.names(), *lake_names(archive.lake, list(archive.catalogue()))})


def lake_names(lake: Lake, listed: Sequence[str]) -> list[str]:
    """The archive's names, spelled as the lake already has them."""
    own = {names.identity(name): name for name in lake.names()}
    return [own.get(names.identity(name), name) for name in listed]


def of_sample(archive: Archive, sample: SampleName) -> list[str]:
    """A named sample's bursts, as typed."""
    if sample == "platinum":
        return platinum.parse(platinum.fetch(archive.remote)).grb.tolist()
    if sample == "paper":
        return [name for name in PAPER_BURSTS if archive.entry(name)]
    return [*archive.catalogue(), *archive.lake.names()]


def are_imported(archive: Archive, typed: Sequence[str]) -> bool:
    """Whether all of `typed` are imported bursts, which need no archive."""
    found, unknown = names.resolve(typed, archive.lake.names())
    sources = [archive.lake.record(f"bursts/{name}").sources for name in found]
    return not unknown and all(each and each[-1].origin == "import" for each in sources)


def partitions(archive: Archive, keys: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """The partition keys of each burst, since the UI lets a key be typed in any spelling, and the unknown keys."""
    listed = archive.catalogue()
    if not are_imported(archive, [key for key in keys if key not in listed]):
        archive.update_catalogue()
    known = set(resolve(archive, keys)[0])
    keys_of: dict[str, list[str]] = {}
    problems: list[str] = []
    for key in keys:
        found, errors = ([key], []) if key in known else resolve(archive, [key])
        problems += map(str, errors)
        for name in found:
            keys_of.setdefault(name, []).append(key)
    return keys_of, problems
