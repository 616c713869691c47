"""List the words of a profile's pages with their page counts, or the pages of one word."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import closing
from itertools import islice

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE, UsageError
from searchbot.terminal import tell

_TRAITS = {
    "--digits": "words with a digit",
    "--capitals": "words that have a capital wherever they stand, such as names and acronyms",
    "--non-latin": "words with a letter of another script",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.epilog = "To start a list of stop words: searchbot words PROFILE --limit 30 >> config/PROFILE/stopwords.txt"
    parser.add_argument("--pages", metavar="WORD", help="list the pages that have this word: URL, title and count")
    parser.add_argument("--sort", type=str.lower, choices=("pages", "word"), default="pages", help="default: pages")
    parser.add_argument("--limit", metavar="N", type=_positive, help="only the first N lines")
    filters = parser.add_argument_group("which words")
    filters.add_argument("--prefix", metavar="TEXT", default="", help="in any letter case, with or without accents")
    filters.add_argument("--min-length", metavar="N", type=_positive, default=0, help="of N characters or more")
    filters.add_argument("--max-length", metavar="N", type=_positive, help="of N characters or fewer")
    for option, meaning in _TRAITS.items():
        filters.add_argument(option, action=BooleanOptionalAction, help=f"only, or no, {meaning}")


def run(arguments: Namespace) -> int:
    from dataclasses import fields

    from searchbot.backends.opening import vocabulary_of
    from searchbot.cli.stored_state import read_ledger
    from searchbot.export.destination import opened
    from searchbot.export.source import Source
    from searchbot.export.splitting import Splitter
    from searchbot.export.tab_separated import line
    from searchbot.export.word_counts import WordFilter, count_pages, pages_with
    from searchbot.profile.loader import load_setup

    setup, word = load_setup(arguments.profile), arguments.pages
    splitter = Splitter(vocabulary_of(setup))
    wanted = WordFilter(**{field.name: getattr(arguments, field.name) for field in fields(WordFilter)})
    if word is not None and wanted != WordFilter():
        raise UsageError("--pages names one word, so the options that choose words do not go with it.")
    if word is not None and not splitter.words(word):
        raise UsageError(f"{word!r} is not a word: it has no letter or digit, and none of the join_characters.")
    with (
        closing(read_ledger(setup)) as ledger,
        closing(Source(ledger, shows_progress=word is None and sys.stderr.isatty())) as source,
        opened(None) as file,
    ):
        if word is None:
            counts = count_pages(source, splitter, wanted, by_word=arguments.sort == "word")
            lines = (line(each, str(pages)) for each, pages in counts)
        else:
            found = pages_with(word, source, splitter)
            lines = (line(document.url, document.text("title"), str(count)) for document, count in found)
        if not sum(map(file.write, islice(lines, arguments.limit))):
            tell("No word fits." if word is None else f"No page has {word!r}.")
    return DONE


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)
