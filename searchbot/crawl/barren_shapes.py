"""Learns during a crawl which shapes of URL give nothing new, and skips further URLs of those shapes.

This is a first guess from the first few URLs. When the queue is empty, spot_checks.py tests it against the ledger.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from searchbot.crawl.links import Priority
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.spot_checks import MIN_TRIALS
from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Due, UrlRecord
from searchbot.ledger.yields import Yield, Yields
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import is_file
from searchbot.rules.urls.roles import Role
from searchbot.rules.urls.shapes import Shape, is_judged_by, shapes_of

MAX_VALUES_TRIED = 12  # a parameter with more values names a subject, and not an action

_MAX_PENDING = 100
_MAX_REMEMBERED = 50_000
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(slots=True)
class _Trials:
    """The URLs of one shape that this process has let through."""

    pending: list[int] = field(default_factory=list)
    barren: int = 0
    has_document: bool = False


class BarrenShapes:
    """Is asked once about each URL whose turn has come. It queries the ledger only for shapes that are in doubt."""

    def __init__(self, ledger: Ledger, plan: RunPlan) -> None:
        self._ledger = ledger
        self._yields = Yields(ledger.database)
        self._plan = plan
        self._trials: dict[Shape, _Trials] = {}
        self._values_tried: dict[tuple[str, int, str], int] = {}
        self._labels_tried: set[tuple[str, int, int]] = set()
        self._labels_on = lru_cache(maxsize=16)(self._read_labels)

    def awaits_evidence(self, record: UrlRecord) -> bool:
        """Whether the first trials of a new shape are all under way. A quick site would be asked for many more."""
        if record.is_worth_request or "?" not in record.url or record.priority != Priority.PAGES:
            return False
        known = [(shape, self._trials[shape]) for shape in shapes_of(record.url) if shape in self._trials]
        full = [(shape, one) for shape, one in known if one.barren + len(one.pending) == MIN_TRIALS]
        is_open = any(not self._is_barren(shape) and one.pending for shape, one in full)
        return is_open and not any(one.has_document for _, one in known)

    def skips(self, record: UrlRecord) -> bool:
        """If so, the ledger has the reason."""
        if record.is_worth_request or not (self._plan.crawls and record.role == Role.PAGE) or is_file(record.url):
            return False
        shapes = shapes_of(record.url)
        barren = [shape for shape in shapes if self._is_barren(shape)]
        if barren and not self._is_exempt(record) and (shape := self._shape_to_blame(record, shapes, barren)):
            self._ledger.urls.skip(record, str(Reason(Kind.BARREN, f"other URLs like {shape} gave no document")))
            return True
        record.is_worth_request = True
        self._note_trial(record.id, shapes)
        return False

    def _is_barren(self, shape: Shape) -> bool:
        trials = self._trials.get(shape)
        if trials is None or trials.has_document or trials.barren + len(trials.pending) < MIN_TRIALS:
            return False
        if trials.pending:
            results = self._yields.of(trials.pending)
            trials.has_document = any(given is Yield.DOCUMENT for _, _, given in results)
            trials.barren += sum(given.is_barren(url) for _, url, given in results)
            trials.pending = [url_id for url_id, _, given in results if given is Yield.PENDING]
        return trials.barren >= MIN_TRIALS and not trials.has_document

    def _is_exempt(self, record: UrlRecord) -> bool:
        if record.named or record.is_requested or record.redirects or record.lastmod:
            return True
        if record.priority != Priority.PAGES or record.due != Due.YES:
            return True
        # Only a full run has spot checks, so the others skip only what could multiply.
        if self._plan.is_incremental and (record.outcome or "&" not in record.url):
            return True
        return bool(self._ledger.pages.get(record.id) or self._ledger.suspects.get(record.id))

    def _shape_to_blame(self, record: UrlRecord, shapes: list[Shape], barren: list[Shape]) -> Shape | None:
        """None if the URL differs from those that were tried in a way that may matter."""
        parent = self._ledger.urls.get(record.parent)
        if parent is None or parent.role != Role.PAGE:
            return None
        blamed = next((shape for shape in barren if is_judged_by(shape, record.url, parent.url)), None)
        if blamed is None or (blamed.parameters and any(map(self._is_untried, shapes))):
            return None
        if label := self._labels_on(parent.id).get(record.url):
            key = (blamed.origin, blamed.parameters, label)
            if key not in self._labels_tried:
                self._labels_tried.add(key)
                return None
        return blamed

    def _is_untried(self, shape: Shape) -> bool:
        return shape not in self._trials and self._values_tried.get(shape[:3], 0) <= MAX_VALUES_TRIED

    def _read_labels(self, url_id: int) -> dict[str, int]:
        """A hash of the words of each link in a page's text. Links to real pages have words of their own."""
        if (page := stored_extract(self._ledger, url_id)) is None:
            return {}
        title = set(_WORD.findall(page.title.lower()))
        labels = {url: " ".join(texts).lower() for url, texts in page.link_texts.items()}
        return {url: hash(frozenset(_WORD.findall(text)) - title) for url, text in labels.items() if "://" not in text}

    def _note_trial(self, url_id: int, shapes: list[Shape]) -> None:
        if len(self._trials) + len(self._labels_tried) > _MAX_REMEMBERED:
            self._forget_rare_shapes()
        for shape in shapes:
            if (trials := self._trials.get(shape)) is None:
                trials = self._trials[shape] = _Trials()
                self._values_tried[shape[:3]] = self._values_tried.get(shape[:3], 0) + 1
            if not trials.has_document and len(trials.pending) < _MAX_PENDING:
                trials.pending.append(url_id)

    def _forget_rare_shapes(self) -> None:
        decided = [(shape, one) for shape, one in self._trials.items() if one.has_document or one.barren]
        self._trials = dict(decided[-_MAX_REMEMBERED // 2 :])
        self._values_tried.clear()
        self._labels_tried.clear()
