"""Crawl history as the geometry of stacked bar charts."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from searchbot.ledger.runs import PastRun

LEFT, RIGHT, TOP, BOTTOM = 52, 436, 10, 160  # the plot, within the template's viewBox
MIN_SLOTS = 8  # or a first crawl would be one bar as wide as the chart

_SERIES = {
    "Documents": ("documents",),
    "Changes": ("added", "changed", "moved", "removed"),
    "Problems": ("broken", "failed", "held"),
    "Duration in seconds": ("seconds",),
}


class Bar(NamedTuple):
    """One rectangle of a chart, in SVG coordinates."""

    series: str
    label: str
    x: float
    y: float
    width: float
    height: float


class Chart(NamedTuple):
    """A bar chart of past runs, ready for a template to draw."""

    title: str
    series: Sequence[str]
    bars: list[Bar]
    levels: list[tuple[int, float]]  # each grid line's value and y
    days: list[tuple[str, float]]  # labels under the bars, with their x
    latest: int


def figures(run: PastRun) -> dict[str, int]:
    if not run.finished_at:
        return run.counts
    duration = datetime.fromisoformat(run.finished_at) - datetime.fromisoformat(run.started_at)
    return run.counts | {"seconds": max(0, round(duration.total_seconds()))}


def draw_charts(runs: Sequence[PastRun]) -> list[Chart]:
    """Of at least one run, the oldest first. A killed run leaves a gap."""
    return [_draw(title, series, runs) for title, series in _SERIES.items()]


def _draw(title: str, series: Sequence[str], runs: Sequence[PastRun]) -> Chart:
    stacks = [[figures(run).get(name, 0) for name in series] for run in runs]
    ceiling = _round_up(max(map(sum, stacks)))
    slot, unit = (RIGHT - LEFT) / max(len(runs), MIN_SLOTS), (BOTTOM - TOP) / ceiling
    bars = []
    for position, (run, stack) in enumerate(zip(runs, stacks, strict=True)):
        x, y = LEFT + slot * (position + 0.15), float(BOTTOM)
        for name, value in zip(series, stack, strict=True):
            if value:
                y -= value * unit
                label = f"{run.started_at[:10]}, {run.name}: {value:,} {name}"
                bars.append(Bar(name, label, round(x, 1), round(y, 1), round(slot * 0.7, 1), round(value * unit, 1)))
    levels = [(value, BOTTOM - value * unit) for value in (0, ceiling // 2, ceiling)]
    labelled = (0, len(runs) - 1) if len(runs) > 2 else (0,)
    days = [(_day(runs[position]), round(LEFT + slot * (position + 0.5), 1)) for position in labelled]
    latest = next((sum(stack) for run, stack in zip(runs[::-1], stacks[::-1], strict=True) if run.finished_at), 0)
    return Chart(title, series, bars, levels, days, latest)


def _day(run: PastRun) -> str:
    started = datetime.fromisoformat(run.started_at)
    return f"{started.day} {started:%b}"


def _round_up(value: int) -> int:
    """To a round number whose half is whole."""
    scale: int = 10 ** (len(str(value)) - 1)
    return next(step * scale for step in (2, 4, 6, 8, 10) if step * scale >= value)
