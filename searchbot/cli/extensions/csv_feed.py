"""Scrapy's `-o feed.csv`."""

from collections.abc import Mapping
from typing import Any

from scrapy.exporters import CsvItemExporter

from searchbot.report.cells import inert


class InertCsvExporter(CsvItemExporter):
    """Writes what Scrapy's exporter would, except that a page's text cannot become a formula."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        if value is None or isinstance(value, int | float):
            return value
        return inert(value.decode(self.encoding or "utf-8") if isinstance(value, bytes) else str(value))
