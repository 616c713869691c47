"""Long mapping files, of the kinds of line that a large site collects."""

import re
from itertools import cycle, islice
from pathlib import Path

from benchmarks.generated_text import Prose
from benchmarks.profile import Profile

CATEGORIES = 20
MATCHED_CATEGORY = "Featured"
MATCHING_SHARE = 10  # one category line in so many names a real page
URL_PATTERNS = (
    r"^{site}{first}/{second}/",
    r"/{first}/{second}-{number}\.html$",
    r".*/f/{number}/{first}",
    r"/{first}/(\d{{4}})/{second}/",
    r"[?&]{first}=\d+",
    r"/({first}|{second})-{number}/.*\.pdf$",
    r"(?i)/{first}_{second}/",
    r"^https?://[^/]+/{first}/[a-z-]+/{number}",
)


def add_rules(profile: Profile, site: str, folder: Path, lines: int) -> None:
    """No page is filtered out or routed by these lines, so each has to get past all of them."""
    prose = Prose(1)

    def patterns(count: int) -> list[str]:
        names = (prose.phrase(2).lower().split() for _ in range(count))
        return [
            shape.format(site=re.escape(site), first=f"{first}{number}", second=second, number=number)
            for number, (shape, (first, second)) in enumerate(zip(cycle(URL_PATTERNS), names))
        ]

    files = (file.relative_to(folder) for file in sorted(folder.rglob("*.html")) if file.name != "index.html")
    featured = [
        f"/{re.escape(str(file))}$->{MATCHED_CATEGORY}->{file.stem}"
        for file in islice(files, max(1, lines // MATCHING_SHARE))
    ]
    categories = [
        f"{pattern}->Topic {number % CATEGORIES}->{prose.phrase(2)}"
        for number, pattern in enumerate(patterns(lines - len(featured)))
    ]
    tags = [f"{prose.phrase(1).lower()}:field{number}->Field {number % CATEGORIES}" for number in range(lines - 2)]
    routes = [f"{pattern}->{profile.name}_part{number % CATEGORIES}" for number, pattern in enumerate(patterns(lines))]
    profile.prepend("regex-urlfilter.txt", [f"-{pattern}" for pattern in patterns(lines)])
    profile.prepend("index-name-mapping.txt", routes)
    profile.prepend("meta-tag-mapping.txt", [*tags, "author->Author", "generator->Generator"])
    profile.prepend("regex-url-to-category-mapping.txt", categories + featured)
