"""The `grb` command. Each command imports what it needs only when it runs, so that the quick ones stay quick."""

import atexit
import gc
import os
import sys

from grb_assets.errors import GrbError


def main() -> None:
    """Run a command, and show the user's errors without a traceback."""
    # Work is spread over processes. Threads for matrices this small would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and manifests make many objects and little garbage, and looking for it would take a tenth of a command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from grb_assets.cli.app import app

    try:
        app(prog_name="grb")
    except (GrbError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
