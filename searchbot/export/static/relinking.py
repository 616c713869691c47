"""`--relink`: make results link to a copy of the site."""

from collections.abc import Iterable, Sequence

from searchbot.errors import UsageError

Relinks = Sequence[tuple[str, str]]  # the start of a link, and what replaces it


def check_relinks(relinks: Relinks, urls: Iterable[str]) -> None:
    """Refuses those that would break links or do nothing."""
    for old, new in relinks:
        if new and old.endswith("/") != new.endswith("/"):
            raise UsageError(
                f"--relink {old} {new} would break the links, as only one of the two ends in a slash. "
                f"Write: --relink {old.removesuffix('/')}/ {new.removesuffix('/')}/"
            )
    unused, example = [old for old, _ in relinks], None
    for url in urls if relinks else ():
        unused, example = [old for old in unused if not url.startswith(old)], example or url
    if unused and example:
        raise UsageError(f"No page's URL starts with {unused[0]}, so --relink would do nothing. One URL is {example}")


def relinked(url: str, relinks: Relinks) -> str:
    for old, new in relinks:
        if url.startswith(old):
            # Without ./ a path such as Help:Contents would read as a scheme.
            return (new if new.startswith((".", "/")) or "://" in new else f"./{new}") + url.removeprefix(old)
    return url
