"""Main-text quality and CPU time beside trafilatura: python -m benchmarks.extraction WCXB/dev SNIPPETS

Each page is read by a model that was trained without the page's host.
"""

import gc
import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.extraction_data import (
    FOLDS,
    Page,
    SnippetPage,
    by_trafilatura,
    fold_of,
    read_arguments,
    recall_and_f1,
    snippet_scores,
)
from benchmarks.extraction_training import examples_of, train
from searchbot.extract.images import add_image_texts
from searchbot.extract.main_text import page_text
from searchbot.extract.main_text.model import Model


class Result(NamedTuple):
    text: str
    seconds: float


def out_of_fold_models(pages: Sequence[Page | SnippetPage]) -> list[Model]:
    examples = examples_of(pages)
    return [train([example for example in examples if fold_of(example.page.host) != fold]) for fold in range(FOLDS)]


def measure(extract: Callable[[bytes], str], body: bytes) -> Result:
    started = time.process_time()
    return Result(extract(body), time.process_time() - started)


def read_by_both(page: Page | SnippetPage, models: Sequence[Model]) -> tuple[Result, Result]:
    def by_searchbot(body: bytes) -> str:
        add_image_texts(document := page.parse(body))
        return "\n".join(page_text(document, "auto", models[fold_of(page.host)]).lines)

    return measure(by_searchbot, page.body()), measure(by_trafilatura, page.body())


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def milliseconds(results: Sequence[Result]) -> str:
    return f"{1000 * fmean(result.seconds for result in results):.1f}"


def print_snippet_table(pages: Sequence[SnippetPage], models: Sequence[Model]) -> None:
    print_row("Extractor", "Precision", "Recall", "F1", "F1 of each fold", "CPU ms")
    print("|---" * 6 + "|")
    sides = zip(*(read_by_both(page, models) for page in pages), strict=True)
    for name, results in zip(("searchbot", "trafilatura"), sides, strict=True):
        texts = [(page, result.text) for page, result in zip(pages, results, strict=True)]
        folds = [[pair for pair in texts if fold_of(pair[0].host) == fold] for fold in range(FOLDS)]
        by_fold = ", ".join(f"{snippet_scores(fold)[2]:.3f}" for fold in folds if fold)
        print_row(name, *(f"{score:.3f}" for score in snippet_scores(texts)), by_fold, milliseconds(results))


def print_wcxb_table(pages: Sequence[Page], models: Sequence[Model]) -> None:
    print_row("Page type", "Pages", "F1", "trafilatura", "Lost", "trafilatura", "CPU ms", "trafilatura")
    print("|---" * 8 + "|")
    pairs = [read_by_both(page, models) for page in pages]
    scores = [
        [recall_and_f1(side.text, page.content) for side in pair] for page, pair in zip(pages, pairs, strict=True)
    ]
    for kind in [*sorted({page.kind for page in pages}), "all"]:
        chosen = [index for index, page in enumerate(pages) if kind in (page.kind, "all")]
        cells = [f"{fmean(scores[index][side][1] for index in chosen):.3f}" for side in (0, 1)]
        cells += [f"{fmean(scores[index][side][0] < 0.5 for index in chosen):.1%}" for side in (0, 1)]
        cells += [milliseconds([pairs[index][side] for index in chosen]) for side in (0, 1)]
        print_row(kind, str(len(chosen)), *cells)


def main() -> None:
    pages, snippet_pages = read_arguments(__doc__)
    models = out_of_fold_models([*pages, *snippet_pages])
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)  # as in a crawl's extraction workers
    print_snippet_table(snippet_pages, models)
    print()
    print_wcxb_table(pages, models)


if __name__ == "__main__":
    main()
