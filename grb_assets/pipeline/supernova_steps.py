"""The steps from Pantheon+ to a distance network, which all samples share."""

from dataclasses import replace
from functools import partial

import numpy as np

from grb_assets.arrays import Floats, generator
from grb_assets.cosmology import distances
from grb_assets.cosmology.supernovae import Supernovae
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.pipeline.steps import Output, Step, stored_weights
from grb_assets.sources.anchors import pantheon

OWNER = "shared/supernovae"
CODE_VERSIONS = {"pantheon_plus": "1", "distance_network": "1"}


def networks(settings: CalibrationSettings) -> list[distances.NetworkName]:
    """The chosen network, and the Gaussian process that cross-checks it."""
    return list(dict.fromkeys([settings.network, "gp"]))


def steps(settings: CalibrationSettings) -> list[Step]:
    """Upstream first."""
    made = [
        Step("pantheon_plus", CODE_VERSIONS["pantheon_plus"], partial(_pantheon, settings), (), settings.only("m_b"))
    ]
    for name in networks(settings):
        compute, own = partial(_network, settings, name), settings.only("members", "seed", "device")
        made.append(
            Step(f"distance_network/{name}", CODE_VERSIONS["distance_network"], compute, ("pantheon_plus",), own)
        )
    return made


def load_supernovae(lake: Lake, record: Record) -> Supernovae:
    """The stored supernovae."""
    rows = lake.table(record, "pantheon_plus")
    covariance = stored_weights(lake, record, "pantheon_plus", "covariance")["log_dl_cm"]
    return Supernovae(rows["name"], rows["z"], rows["log_dl_cm"], covariance)


def distances_at(lake: Lake, name: distances.NetworkName, z: Floats) -> distances.Distances:
    """A stored network's distances."""
    with lake.lock(OWNER):
        record, entry = lake.record(OWNER), f"distance_network/{name}"
        weights, row = stored_weights(lake, record, entry), lake.table(record, entry)
    realisations = distances.network(name).realisations(weights, z)
    found = distances.Distances.from_realisations(z, realisations, (row["z_min"][0], row["z_max"][0]))
    if name != "paper":
        return found
    from grb_assets.cosmology.networks.paper import supernova_errors

    return replace(found, supernova_err=supernova_errors(weights, z))


def _pantheon(settings: CalibrationSettings, out: Output) -> None:
    data = pantheon.supernovae(settings.m_b)
    columns = {"name": data.name, "z": data.z, "log_dl_cm": data.log_dl_cm, "row": np.arange(len(data.z))}
    out.table("pantheon_plus", [columns | {"log_dl_err": np.sqrt(np.diag(data.covariance))}])
    out.notes["covariance"] = out.weights("covariance", {"log_dl_cm": data.covariance})["weights_path"]


def _network(settings: CalibrationSettings, name: distances.NetworkName, out: Output) -> None:
    data, network = load_supernovae(out.lake, out.record), distances.network(name)
    weights = network.train(data, settings.members, generator(settings.seed, name), settings.device)
    curves = network.realisations(weights, data.z)
    out.notes[f"chi2 of {name}"] = chi2 = data.chi2(curves.mean(axis=0))
    row = {"network": name, "members": len(curves), "chi2": chi2, "z_min": data.z.min(), "z_max": data.z.max()}
    out.table("distance_network", [row | out.weights("weights", weights)])
