"""The `grb` command. Each command imports what it needs only when it runs, so that the quick ones stay quick."""

import os
import sys

from grb_assets.errors import GrbError


def main() -> None:
    """Run a command, and show the user's errors without a traceback."""
    # Work is spread over processes. Threads for matrices this small would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from grb_assets.cli.app import app

    try:
        app(prog_name="grb")
    except (GrbError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
