"""Measured distances that ship with the package, against which bursts are calibrated."""
