"""A Markdown table of pages a second and memory."""

from benchmarks.measure import Measurement


def throughput_header(subject: str) -> str:
    return f"| {subject} | Pages | Time | Pages a second | Memory |\n|---|--:|--:|--:|--:|"


def throughput_row(subject: str, pages: int, run: Measurement) -> str:
    memory = f"{run.peak_megabytes:.0f} MB" if run.peak_megabytes else "too brief to sample"
    return f"| {subject} | {pages:,} | {run.seconds:.1f} s | {pages / run.seconds:,.0f} | {memory} |"
