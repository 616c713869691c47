"""The owner's pages. Each reads today's rules and a snapshot of the ledger, and never fetches."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple

from aiohttp import web

from searchbot.crawl.typed_urls import crawled_url
from searchbot.errors import ExpectedError, UsageError
from searchbot.ledger import Ledger
from searchbot.ledger.history import MAX_CHANGES_OF_A_KIND
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Profile, Setup, load_profile
from searchbot.report.explanation import Explanation
from searchbot.report.history import KINDS, ending_of
from searchbot.report.sections import Row, build_sections
from searchbot.web.owner.charts import draw_charts, figures
from searchbot.web.owner.searches import read_searches
from searchbot.web.problems import ProblemError
from searchbot.web.templating import Templates

RUNS_SHOWN = 30  # of each kind
CHANGES_SHOWN = 500  # of each kind
ROWS_SHOWN = 100

Values = dict[str, object]
Reader = Callable[[Profile, Ledger], Values]


class Excerpt(NamedTuple):
    """The rows that a page shows of one section of the report."""

    name: str
    title: str
    rows: list[Row]
    total: int


class OwnerViews:
    """Answers requests for the owner's view: the report, the history and a URL's explanation."""

    def __init__(self, setups: Mapping[str, Setup], templates: Templates) -> None:
        self._setups = setups
        self._templates = templates
        self._one_at_a_time = asyncio.Lock()  # a large report takes time that searches need

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/owner", self._add_slash),
            web.get("/owner/", partial(self._show, "history", _history)),
            web.get("/owner/report", partial(self._show, "report", _report)),
            web.get("/owner/run", self._run),
            web.get("/owner/searches", partial(self._show, "searches", read_searches)),
            web.get("/owner/explain", self._explain),
        ]

    async def _add_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"owner/?{request.rel_url.raw_query_string}".removesuffix("?"))

    async def _run(self, request: web.Request) -> web.Response:
        return await self._show("run", partial(_changes, request.query.get("run", "").strip()), request)

    async def _explain(self, request: web.Request) -> web.Response:
        return await self._show("explain", partial(_explanation, request.query.get("url", "").strip()), request)

    async def _show(self, view: str, reader: Reader, request: web.Request) -> web.Response:
        name = request.query.get("profile") or next(iter(self._setups))
        if name not in self._setups:
            raise ProblemError(400, f"profile must be one of: {', '.join(self._setups)}.")
        setup = self._setups[name]
        try:
            async with self._one_at_a_time:
                status, values = 200, await asyncio.to_thread(_read, setup, reader)
        except (ProblemError, ExpectedError) as error:
            status, values = error.status if isinstance(error, ProblemError) else 503, {"problem": str(error)}
        values.update(view=view, profile=name, reference=setup.reference, profiles=list(self._setups))
        return self._templates.page(request, f"owner/{view}", status, typed=request.query.get("url", ""), **values)


def _read(setup: Setup, reader: Reader) -> Values:
    profile = load_profile(setup.reference)
    with closing(open_ledger(profile)) as ledger:
        return reader(profile, ledger)


def _history(_: Profile, ledger: Ledger) -> Values:
    runs = ledger.runs.notable(RUNS_SHOWN)
    return {
        "runs": [(run, figures(run), ending_of(ledger, run)) for run in runs],
        "charts": draw_charts(runs[::-1]) if runs else [],
    }


def _changes(number: str, _: Profile, ledger: Ledger) -> Values:
    if (run := ledger.runs.find(number)) is None:
        raise ProblemError(404, "This profile has no such run.")
    lists = [
        (kind, list(islice(ledger.history.changes(run.id, kind), CHANGES_SHOWN)), total)
        for kind in KINDS
        if (total := run.counts.get(kind))
    ]
    return {"run": run, "ending": ending_of(ledger, run), "lists": lists, "most_kept": MAX_CHANGES_OF_A_KIND}


def _report(profile: Profile, ledger: Ledger) -> Values:
    excerpts = []
    for section in build_sections(profile, ledger) if ledger.runs.recent(1) else ():
        if section.name != "crawls":  # they have a page of their own
            shown = list(islice(rows := iter(section.rows), ROWS_SHOWN))
            excerpts.append(Excerpt(section.name, section.title, shown, len(shown) + sum(1 for _ in rows)))
    return {"sections": excerpts}


def _explanation(typed: str, profile: Profile, ledger: Ledger) -> Values:
    if not typed:
        return {"lines": [], "passages": []}
    try:
        url = crawled_url(typed, profile, ledger)
    except UsageError as error:
        raise ProblemError(400, str(error)) from None
    explanation = Explanation(profile, ledger, url)
    lines = explanation.lines()
    if "Title" in dict(lines):  # the page gives a document, whose text comes last
        lines = [line for line in lines[:-1] if line[0] != "Dropped"]
    return {
        "lines": lines,
        "passages": explanation.passages,
        "unsearchable": explanation.unsearchable,
        "unfetched": explanation.needs_fetch,
    }
