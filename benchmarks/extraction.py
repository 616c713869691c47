"""Main-text quality and CPU time beside trafilatura: python -m benchmarks.extraction WCXB/dev

Each page is read by a model that was trained without the page's host.
"""

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import trafilatura

from benchmarks.extraction_data import Page, parse, read_pages, recall_and_f1
from benchmarks.extraction_training import examples_of, train
from searchbot.extract.main_text import page_text
from searchbot.extract.main_text.model import Model

FOLDS = 5


class Result(NamedTuple):
    recall: float
    f1: float
    seconds: float


def out_of_fold_models(pages: Sequence[Page]) -> list[Model]:
    examples = examples_of(pages)
    return [train([example for example in examples if example.page.fold(FOLDS) != fold]) for fold in range(FOLDS)]


def by_searchbot(model: Model, body: bytes) -> str:
    return "\n".join(page_text(parse(body), "auto", model).lines)


def by_trafilatura(body: bytes) -> str:
    return trafilatura.extract(body, include_comments=False) or ""


def measure(extract: Callable[[bytes], str], page: Page) -> Result:
    body = page.body()
    started = time.process_time()
    text = extract(body)
    seconds = time.process_time() - started
    return Result(*recall_and_f1(text, page.content), seconds)


def table_row(name: str, pairs: Sequence[tuple[Result, Result]]) -> str:
    sides = list(zip(*pairs, strict=True))
    cells = [name, str(len(pairs))]
    cells += [f"{fmean(result.f1 for result in side):.3f}" for side in sides]
    cells += [f"{fmean(result.recall < 0.5 for result in side):.1%}" for side in sides]
    cells += [f"{1000 * fmean(result.seconds for result in side):.1f}" for side in sides]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages = read_pages(parser.parse_args().folder)
    models = out_of_fold_models(pages)
    gc.collect()
    pairs = [
        (measure(partial(by_searchbot, models[page.fold(FOLDS)]), page), measure(by_trafilatura, page))
        for page in pages
    ]
    print("| Page type | Pages | F1 | trafilatura | Lost | trafilatura | CPU ms | trafilatura |")
    print("|---" * 8 + "|")
    for kind in sorted({page.kind for page in pages}):
        print(table_row(kind, [pair for page, pair in zip(pages, pairs, strict=True) if page.kind == kind]))
    print(table_row("all", pairs))


if __name__ == "__main__":
    main()
