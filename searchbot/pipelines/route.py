"""The second pipeline. Users' own pipelines follow it."""

from searchbot.items import NoDocument, Page
from searchbot.rules.patterns.pattern import RunawayPatternError


class RoutePipeline:
    """Turns a page into its document, with index and categories."""

    def process_item(self, item: object) -> object:
        if not (isinstance(item, Page) and item.read):
            return item
        cleaned = item.stages.processor.clean(item.record, item.read)
        item.cleaned = cleaned.page
        try:
            document, item.input_digest = item.stages.processor.build(item.record, item.read, cleaned)
        except RunawayPatternError as error:
            item.stages.intake.problems.report_runaway(error)
            raise NoDocument(str(error)) from None
        if item.stages.store.may_skip(item.record, item.input_digest):
            raise NoDocument("unaffected")
        return document
