"""Tables that show the manifest."""

from grb_assets.lake.schema import Table, flag, integer, text
from grb_assets.lake.tables.bursts import GRB

TABLES = (
    Table(
        "burst_status",
        "How each burst's last run ended.",
        (
            GRB,
            text("status", "ok, skipped (no curve or too little data: normal) or failed"),
            text("reason", "Why it was skipped or failed"),
            flag("holds_earlier_curve", "The last fetch failed, so the tables hold the last good version"),
        ),
        per_burst=True,
    ),
    Table(
        "asset_status",
        "The state of every result, as `grb status` and Dagster show it. Stale rows stay in their tables.",
        (
            text("asset", "Asset"),
            text("partition", "Burst or sample; NULL for an asset of the whole lake"),
            text("variant", "Method, network or group of analyses"),
            text("state", "fresh, stale, missing, skipped or failed"),
            text("reason", "Why it is not fresh"),
            integer("n_rows", "Rows that it holds in the asset's table"),
        ),
    ),
    Table(
        "raw_versions",
        "Every version of each burst's source file.",
        (
            GRB,
            text("sha256", "Hash of the bytes, which are in downloads/<sha256>"),
            text("origin", "xrt, burst-analyser, simulated or import"),
            text("location", "The archive's path or the imported file's"),
            flag("is_active", "Whether raw_light_curves comes from it"),
        ),
        per_burst=True,
    ),
    Table(
        "provenance",
        "What each stored result was made from.",
        (
            text("owner", "The folder of the lake that holds it"),
            GRB,
            text("asset", "Asset"),
            text("variant", "Method, network or group of analyses"),
            text("code_version", "Version of the step's code"),
            text("settings", "JSON: the settings that affect it, with the seed"),
            text("inputs", "JSON: the hash of each input"),
            text("data_version", "Hash of the result"),
            integer("n_rows", "Rows in the asset's table"),
        ),
    ),
)
