"""The lake as a static site. A burst's page is written again only when what it shows has changed."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock

from grb_assets.errors import InputError
from grb_assets.files import digest, sha256, write_atomically
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.publish.report import burst_pages, calibration_page, listing, other_pages
from grb_assets.pipeline.publish.tables import connect

_STAMPS = ".grb-report.json"
_VERSION = "3"
"""Raise it when a burst's page changes, so that kept pages are written again."""


def write(lake: Lake, folder: Path, progress: Callable[[str], None] = lambda _: None) -> Path:
    """Write the site, and give its first page."""
    stamps = folder / _STAMPS
    if not stamps.exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} holds other files; give --out a new or empty folder")
        write_atomically(stamps, b"{}")
    with FileLock(folder / ".grb-report.lock"):
        versions = {owner: sha256(data) for owner, data in lake.manifests().items()}
        with connect(lake, reassess=True) as connection:
            bursts, written = listing.bursts(lake, connection), json.loads(stamps.read_bytes())
            current = {each.name: digest(_VERSION, versions.get(f"bursts/{each.name}"), vars(each)) for each in bursts}
            for path in folder.glob("bursts/*"):
                if (name := path.stem.partition("@")[0]) in written and written[name] != current.get(name):
                    path.unlink()
            kept = {name for name in current.keys() & written.keys() if (folder / f"bursts/{name}.html").exists()}
            for name in kept:
                progress(name)
            pages = burst_pages.contents(connection, [each for each in bursts if each.name not in kept])
            for name in spread(partial(burst_pages.write, folder), pages, worth_a_process=300, chunk=25):
                progress(name)
            burst_pages.write_populations(connection, folder)
            listing.write(lake, folder, bursts)
            calibration_page.write(lake, connection, folder, [each.name for each in bursts])
            other_pages.write(connection, folder)
        write_atomically(stamps, json.dumps(current).encode())
    return folder / "index.html"
