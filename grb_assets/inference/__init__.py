"""Posteriors, a sampler and its diagnostics. Nothing here knows astronomy."""
