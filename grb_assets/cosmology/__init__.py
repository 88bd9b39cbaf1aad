"""Supernova distances, the Dainotti relation and cosmology, on arrays."""
