"""Plateau models, and the search for the window and the flares."""
