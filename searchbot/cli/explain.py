"""Tell one URL's fate: each decision with its file and line, and the document that it gives."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from searchbot.cli.arguments import add_profile
from searchbot.exit_codes import DONE, UsageError
from searchbot.terminal import show


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("url", metavar="URL", help="a page that is not stored is fetched, if the rules allow it")
    parser.add_argument("--offline", action="store_true", help="never fetch")


def run(arguments: Namespace) -> int:
    from searchbot.ledger import Ledger
    from searchbot.profile.loader import load_profile
    from searchbot.report.explanation import Explanation
    from searchbot.rules.urls import file_path, file_url, normalize

    profile = load_profile(arguments.profile)
    url = normalize(arguments.url)
    if url is None and (arguments.url.startswith("file:") or Path(arguments.url).exists()):
        path = file_path(arguments.url) if arguments.url.startswith("file:") else Path(arguments.url)
        url = file_url(path, is_folder=path.is_dir())
        url = url if url in profile.admission.scope or not profile.admission.start_urls else None
    if url is None and arguments.url.startswith("/") and profile.admission.start_urls:
        url = normalize(arguments.url, profile.admission.start_urls[0])
    if url is None:
        raise UsageError(
            f"{arguments.url!r} is not a web address or a file. Write it in full, as in https://www.abc.com/news/"
        )
    url = url if url in profile.admission.starts else profile.admission.identify(url)
    with closing(Ledger(profile.location.state, profile.name)) as ledger:
        for old, new, _ in reversed(profile.rewrites):  # the link that a result shows
            if isinstance(old, str) and url.startswith(new) and not ledger.urls.find(url):
                url = old + url.removeprefix(new)
        explanation = Explanation(profile, ledger, url)
        if arguments.offline or not explanation.needs_fetch:
            show(explanation.text())
            return DONE

    from searchbot.cli.trial_fetch import explain_by_fetching

    show(explain_by_fetching(profile, url))
    return DONE
