"""Accuracy and speed, each beside its baseline. `python -m benchmarks [SECTION...]` prints them."""
