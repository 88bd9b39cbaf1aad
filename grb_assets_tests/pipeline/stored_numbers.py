"""A fingerprint of every asset's numbers, stored beside the versions of the code that made them.

`python -m grb_assets_tests.pipeline.stored_numbers` stores it anew.
It refuses if numbers have changed under an old version.
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

from grb_assets.curves.methods import METHODS
from grb_assets.lake import parquet
from grb_assets.pipeline.bursts import selection
from grb_assets_tests.helpers import SAMPLE_ASSETS, make, process, simulated_lake

PATH = Path(__file__).with_suffix(".json")
# Networks that are trained in single precision differ between processors. All else is in double, or is only evaluated.
_LOOSELY = (
    "/paper",
    "distance_network",
    "reconstructed_distances/ensemble",
    "reconstructed_distances/gp",
    "/gp",
    "-gp",
)
_NOISE = ["autocorrelation", "effective_samples"]  # In chains this short they turn on rounding.


def measure(folder):
    """By step: its version, the versions of all that it rests on, and the mean and spread of each column."""
    env = simulated_lake(folder, 12)
    names = selection.listed(env)
    with patch("grb_assets.pipeline.engine.displays.bring_up_to_date"):
        process(env, names, method="bilstm")
        for method in METHODS:
            process(env, names[1:2], method=method, repeats=2, epochs=1)
        make(env, ["gap_benchmark"], methods="bilstm,linear", max_gaps=10)
        for network in ("ensemble", "paper"):
            make(env, ["reconstructed_distances"], sample="lake", network=network, members=2)
        make(env, SAMPLE_ASSETS, sample="lake", network="lcdm", evolution=True, max_steps=30)

    records = [
        env.lake.record(owner) for owner in env.lake.manifests() if owner.startswith(("shared", f"bursts/{names[1]}"))
    ]
    entries = {name: (record.owner, entry) for record in records for name, entry in record.entries.items()}

    def versions(name):
        _, entry = entries[name]
        own = {name: entry.code_version} | {
            key: value for key, value in entry.inputs.items() if key.startswith("file:")
        }
        for upstream in (key.removesuffix("/*") for key in entry.inputs):
            own |= versions(upstream) if upstream in entries else {}
        return own

    def numbers(owner, entry):
        found = {}
        for table in entry.rows:
            rows = parquet.from_bytes(env.lake.get(owner, entry.files[table])).to_pandas().select_dtypes("number")
            rows = rows.drop(columns=_NOISE, errors="ignore")
            for column, values in rows.replace(np.inf, np.nan).dropna(axis=1, how="all").items():
                found[f"{table}.{column}"] = [float(f"{value:.9g}") for value in (values.mean(), values.std(ddof=0))]
        return found

    return {name: {"versions": versions(name), "numbers": numbers(*entries[name])} for name in sorted(entries)}


def unversioned_changes(stored, measured):
    """The columns whose numbers differ, though nothing that they rest on has a new version."""
    changed = []
    for step in stored.keys() & measured.keys():
        if stored[step]["versions"] == measured[step]["versions"]:
            tolerance = 0.02 if any(part in step for part in _LOOSELY) else 1e-4
            old, new = stored[step]["numbers"], measured[step]["numbers"]
            for column in old.keys() & new.keys():
                scale = np.abs(old[column]).max()
                if not np.allclose(new[column], old[column], rtol=0, atol=tolerance * scale + 1e-300):
                    changed.append(f"{column} of {step}")
    return sorted(changed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        now = measure(temporary)
    if PATH.exists() and (unversioned := unversioned_changes(json.loads(PATH.read_text()), now)):
        sys.exit(f"first raise the version of the asset or method behind {', '.join(unversioned[:5])}")
    PATH.write_text("{\n" + ",\n".join(f"{json.dumps(step)}: {json.dumps(now[step])}" for step in now) + "\n}\n")
