"""The Swift archive: its list of bursts, their light curves, and the catalogues that describe them."""
