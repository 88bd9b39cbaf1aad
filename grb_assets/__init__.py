"""Swift light-curve reconstruction, plateau fits and the Dainotti relation."""
