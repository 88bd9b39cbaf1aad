"""Reconstructions of D_L(z) from supernovae, each a `distances.Network`."""
