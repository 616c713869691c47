"""Explaining a page that no crawl has stored, by a crawl of that page alone into a scratch ledger."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from searchbot.cli.scrapy_run import run_spider
from searchbot.errors import DONE, WRONG
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile
from searchbot.report.explanation import Explanation
from searchbot.terminal import show


def explain_by_fetching(profile: Profile, url: str, stored: Explanation) -> int:
    with TemporaryDirectory() as scratch:
        options = ["-a", f"url={url}", "-a", f"scratch={scratch}"]
        arguments = Namespace(profile=profile.reference, allow_deletions=False, scrapy_options=options)
        if run_spider("trial", arguments) == WRONG:
            return WRONG
        with closing(Ledger(Path(scratch), profile.name)) as ledger:
            show(Explanation(profile, ledger, url, trial_of=stored).text())
    return DONE
