"""From supernovae and a sample of plateaus to the Dainotti relation and cosmology."""
