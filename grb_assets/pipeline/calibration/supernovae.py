"""`pantheon_plus` and `distance_network`. Samples share them where their settings are the same."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grb_assets.arrays import Floats, generator
from grb_assets.cosmology import distances
from grb_assets.cosmology.anchors import Anchor, with_hubble_constant
from grb_assets.cosmology.background import HUBBLE_CONSTANT
from grb_assets.cosmology.supernovae import Supernovae
from grb_assets.pipeline.engine.asset import Asset, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.settings import NetworkSettings
from grb_assets.sources.anchors import others, pantheon


def _unusual(settings: NetworkSettings, *names: str) -> list[str]:
    """Those of some settings that are not at their default, as `name=value`."""
    values = settings.only(*names)
    return [f"{name}={value}" for name, value in values.items() if value != NetworkSettings.model_fields[name].default]


def _network_variant(settings: NetworkSettings) -> str:
    return " ".join([settings.network, *_unusual(settings, "m_b", "members", "seed", "device", "anchor")])


SUPERNOVAE = Scope(
    name="supernovae",
    folder="shared/supernovae",
    op="calibration",
    settings=NetworkSettings,
    variant=_network_variant,
    variant_settings=tuple(NetworkSettings.model_fields),
    serves_readers=True,
)


def _store_supernovae(inputs: Inputs, output: Output) -> None:
    data = pantheon.supernovae(inputs.settings.m_b)
    columns = {"row": np.arange(len(data.z)), "name": data.name, "z": data.z, "log_dl_cm": data.log_dl_cm}
    output.table(
        "pantheon_plus", [columns | {"log_dl_err": np.sqrt(np.diag(data.covariance)), "m_b": inputs.settings.m_b}]
    )
    output.note("covariance", output.weights("covariance", {"log_dl_cm": data.covariance})["weights_path"])


def stored_supernovae(inputs: Inputs) -> Supernovae:
    """With their covariance."""
    rows, covariance = inputs.table(PANTHEON_PLUS), inputs.weights(PANTHEON_PLUS, "covariance")["log_dl_cm"]
    return Supernovae(rows["name"], rows["z"], rows["log_dl_cm"], covariance)


def stored_anchor(inputs: Inputs) -> Anchor:
    """The step's anchor. Union3 is given the Hubble constant that Pantheon+ has for the same absolute magnitude."""
    name = getattr(inputs.settings, "anchor", "pantheon")
    if name == "chronometers":
        return Anchor(None, others.chronometers())
    if name == "union3":
        h0 = HUBBLE_CONSTANT * 10 ** ((inputs.table(PANTHEON_PLUS)["m_b"][0] - pantheon.M_B) / 5)
        return Anchor(with_hubble_constant(others.union3(), h0))
    return Anchor(stored_supernovae(inputs), others.desi() if name == "pantheon-desi" else None)


ANCHOR_FILES = tuple(
    Read(path, when=partial(lambda name, settings: settings.anchor == name, name))
    for name, paths in others.FILES.items()
    for path in paths
)


def _shows_supernovae(inputs: Inputs) -> dict[str, Any]:
    rows = inputs.table(PANTHEON_PLUS)
    return {"supernovae": len(set(rows["name"])), "redshifts": f"{rows['z'].min():.2f} to {rows['z'].max():.2f}"}


def _train(inputs: Inputs, output: Output) -> None:
    settings, anchor = inputs.settings, stored_anchor(inputs)
    network = distances.network(settings.network)
    weights = network.train(anchor, settings.members, generator(settings.seed, settings.network), settings.device)
    curves = partial(network.realisations, weights)
    row = {"network": settings.network, "members": len(curves(np.ones(1))), "m_b": settings.m_b, "seed": settings.seed}
    row |= {"chi2": anchor.chi2(lambda z: curves(z).mean(axis=0)), "anchor": getattr(settings, "anchor", "pantheon")}
    row |= dict(zip(("z_min", "z_max"), anchor.z_range, strict=True))
    output.table("distance_network", [row | output.weights("weights", weights)])


def distances_at(inputs: Inputs, z: Floats) -> distances.Distances:
    """The stored network's distances."""
    (row,), weights = inputs.rows(DISTANCE_NETWORK), inputs.weights(DISTANCE_NETWORK)
    realisations = distances.network(row["network"]).realisations(weights, z)
    found = distances.Distances.from_realisations(z, realisations, (row["z_min"], row["z_max"]))
    if row["network"] != "paper":
        return found
    from grb_assets.cosmology.networks.paper import supernova_errors

    return replace(found, supernova_err=supernova_errors(weights, z))


def _shows_network(inputs: Inputs) -> dict[str, Any]:
    (row,) = inputs.rows(DISTANCE_NETWORK)
    return {"chi-square": round(row["chi2"], 1), "members": row["members"]}


PANTHEON_PLUS = Asset(
    name="pantheon_plus",
    group="distances",
    scope=SUPERNOVAE,
    reads=(pantheon.TABLE, pantheon.COVARIANCE),
    settings=("m_b",),
    variant=lambda settings: " ".join(_unusual(settings, "m_b")),
    compute=_store_supernovae,
    shows=_shows_supernovae,
)
DISTANCE_NETWORK = Asset(
    name="distance_network",
    group="distances",
    scope=SUPERNOVAE,
    reads=(PANTHEON_PLUS, *ANCHOR_FILES),
    settings=lambda settings: [
        name for name in NetworkSettings.model_fields if name != "anchor" or _unusual(settings, name)
    ],
    variant_version=lambda settings: "2" if settings.network == "gp" else "",
    variant=_network_variant,
    compute=_train,
    shows=_shows_network,
)
