"""What an asset is, what is stale, and the one runner. Nothing here knows an asset by name."""
