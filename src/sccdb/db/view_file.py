"""A built-in view whose query stands in a file, below a comment that describes it."""

from importlib import resources


def read(name: str, **parts: str) -> tuple[str, str]:
    """Its description, and its query with the parts filled in."""
    text = resources.files(__package__).joinpath(f"{name}.sql").read_text(encoding="utf-8")
    about, _, query = text.partition("\n")
    return about.removeprefix("-- "), query.format(**parts)
