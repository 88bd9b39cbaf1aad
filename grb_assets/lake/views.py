"""Views of the catalogue, as (meaning, query)."""

VIEWS: dict[str, tuple[str, str]] = {}
