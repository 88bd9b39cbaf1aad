"""Dagster assets, checks, jobs, sensors and resources."""
