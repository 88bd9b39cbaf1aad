"""Each asset's step, its settings and what is stale. Nothing here knows Dagster."""
