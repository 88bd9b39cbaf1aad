"""Light curves, their reconstruction and their plateaus, on arrays."""
