"""A filter cannot be forgotten as long as every search is built in one place."""

import re
from pathlib import Path

import searchbot


def test_only_a_search_request_builds_a_search():
    source = Path(searchbot.__file__).parent
    builders = [path for path in source.rglob("*.py") if re.search(r"\bSearch\(", path.read_text(encoding="utf-8"))]
    assert builders == [source / "search" / "request.py"]
