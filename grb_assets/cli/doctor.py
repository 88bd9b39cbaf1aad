"""`grb doctor`."""

import tempfile
from pathlib import Path

import typer

from grb_assets.cli.options import Mirror


def doctor(*, mirror: Mirror = None) -> None:
    """Ask each remote service about one known burst, and say what differs from what is expected. No lake is touched."""
    from grb_assets.sources.doctor import examine
    from grb_assets.sources.remote import READ_TIMEOUT_S, Remote

    is_well = True
    with tempfile.TemporaryDirectory() as cache:
        for finding in examine(Remote(Path(cache), mirror or None, patience_s=READ_TIMEOUT_S)):
            print(f"{finding.verdict:<12}{finding.service}{finding.detail and ': '}{finding.detail}", flush=True)
            is_well = is_well and finding.verdict == "ok"
    if not is_well:
        raise typer.Exit(1)
