"""The seeded articles that every site is filled with.

They are in English words, because main-text extraction and language detection treat made-up words differently.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product

SITE_NAME = "Harbour Handbook"
SITE_DESCRIPTION = "Everything that the staff of the harbour need to know"
ABOUT = (
    "This handbook is written by the people who run the harbour. It began as a folder of notes in the workshop, and "
    "has grown with every season since. Anyone who finds a mistake is asked to mend it, or to tell the office."
)
CONTACT = "Call the harbour office on extension 12."
CATEGORIES = ("Operations", "Safety", "Engineering", "Finance", "Training", "Environment")
TAGS = ("winter", "summer", "night", "urgent", "yearly", "weekly", "visitors", "contractors", "tools", "permits")
FIRST_DAY = datetime(2021, 1, 4, 12, tzinfo=UTC)


def _choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split(",")]


_TASKS = _choices(
    "Inspecting, Repairing, Cleaning, Replacing, Testing, Painting, Moving, Ordering, Storing, Measuring, Securing"
)
_PLACES = _choices("north, south, east, west, inner, outer, old, new, upper, lower")
_THINGS = _choices(
    "crane, pontoon, slipway, winch, beacon, ferry ramp, fuel pump, lock gate, gangway, buoy, dredger, tide gauge,"
    "sea wall, cold store, pilot boat, mooring chain, fender, radio mast, weighbridge, generator"
)
_PEOPLE = _choices(
    "the duty officer, a qualified fitter, the night crew, each skipper, the harbour master, an apprentice,"
    "the surveyor, our supplier, the diving team, a second person, the clerk, the electrician"
)
_VERBS = _choices(
    "checks, records, photographs, labels, tightens, rinses, weighs, removes, adjusts, compares, covers, reports, oils"
)
_PARTS = _choices(
    "bolts, cables, seals, bearings, hinges, valves, lamps, brackets, hoses, filters, ropes, switches, rails, covers"
)
_TIMES = _choices(
    "before the tide turns, after a storm, at the start of a shift, when the wind drops, once the power is off,"
    "while the basin is empty, during the quiet season, as soon as the permit arrives, if there is frost"
)
_REASONS = _choices(
    "salt gets into everything, the insurer asks for proof, spare parts take weeks to arrive, small faults grow fast,"
    "boats depend on it, rust is hard to see, the last survey found wear, nobody can work there in the dark"
)
_HEADINGS = _choices("Preparation, Tools, Procedure, Common faults, Records, Costs, Who to ask, Afterwards")
MAX_ARTICLES = len(_TASKS) * len(_PLACES) * len(_THINGS)


@dataclass(frozen=True)
class Article:
    """One page that a crawl should index, with what its document should say."""

    title: str
    category: str
    tags: Sequence[str]
    dates: Sequence[datetime]  # of each revision, oldest first
    lead: str
    sections: Sequence[tuple[str, str]]  # heading and paragraph
    related: Sequence[int]  # positions in the list of articles

    @property
    def slug(self) -> str:
        return self.title.lower().replace(" ", "-")

    def text(self, paragraph: str, heading: str, revision: int = -1) -> str:
        """The body in the markup of two format strings. Each revision adds a section."""
        missing = len(self.dates) - 1 - revision % len(self.dates)
        sections = self.sections[: len(self.sections) - missing]
        blocks = (f"{heading.format(name)}\n\n{paragraph.format(words)}" for name, words in sections)
        return "\n\n".join([paragraph.format(self.lead), *blocks]) + "\n\n"


def generate_articles(count: int) -> list[Article]:
    chance = random.Random(1)
    subjects = chance.sample(list(product(_TASKS, _PLACES, _THINGS)), count)
    articles = []
    for number, (task, place, thing) in enumerate(subjects):
        published = FIRST_DAY + timedelta(days=number * 1000 // count, minutes=number % 60)
        articles.append(
            Article(
                title=f"{task} the {place} {thing}",
                category=CATEGORIES[number % len(CATEGORIES)],
                tags=chance.sample(TAGS, 2),
                dates=[published + timedelta(days=9 * edit) for edit in range(3 if number % 5 == 0 else 1)],
                lead=_paragraph(chance, f"{place} {thing}"),
                sections=[(name, _paragraph(chance, thing)) for name in chance.sample(_HEADINGS, chance.randint(3, 5))],
                related=[other for other in chance.sample(range(count), min(3, count)) if other != number],
            )
        )
    return articles


def grouped(articles: Sequence[Article], keys: Callable[[Article], Sequence[str]]) -> dict[str, list[Article]]:
    groups: dict[str, list[Article]] = {}
    for article in articles:
        for key in keys(article):
            groups.setdefault(key, []).append(article)
    return groups


def by_category(articles: Sequence[Article]) -> dict[str, list[Article]]:
    return grouped(articles, lambda article: [article.category])


def _paragraph(chance: random.Random, thing: str) -> str:
    sentences = []
    for _ in range(chance.randint(3, 5)):
        who, verb, part, when, why = map(chance.choice, (_PEOPLE, _VERBS, _PARTS, _TIMES, _REASONS))
        work = f"{who} {verb} the {chance.randint(2, 90)} {part} of the {thing}"
        forms = (f"{work} {when}.", f"{when}, {work}, because {why}.", f"since {why}, {work}.")
        sentences.append(chance.choice(forms).capitalize())
    return " ".join(sentences)
