"""The assets of each burst, and how bursts come into the lake."""
