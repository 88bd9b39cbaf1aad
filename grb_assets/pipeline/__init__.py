"""Each asset, declared once, and the engine that runs them. Nothing here knows Dagster."""
