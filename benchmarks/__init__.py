"""Measurements of searchbot. docs/benchmarks.md describes them."""
