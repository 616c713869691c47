"""searchbot explain: fetches one page just as a crawl would, into a scratch ledger and index."""

from dataclasses import replace
from pathlib import Path

from searchbot.profile.loader import Profile
from searchbot.rules.patterns.pattern import Line
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.admission import Admission
from searchbot.rules.urls.roles import Role, Start
from searchbot.spiders import site


class TrialSpider(site.SiteSpider):
    """Crawls the one URL that is to be explained."""

    name = "trial"
    runs_users_pipelines = False

    url: str
    scratch: str

    def adapt(self, profile: Profile) -> Profile:
        admission = replace(_OnePage(**vars(profile.admission)), starts={self.url: Start(Role.SINGLE, Line("", 0, ""))})
        options = profile.options.model_copy(update={"databases": [], "sinks": [], "ledger": None})
        location = replace(profile.location, scratch=Path(self.scratch))
        return replace(profile, admission=admission, location=location, cluster=None, options=options)

    def say(self, text: str) -> None:
        """Prints nothing, since `explain` prints its own result."""


class _OnePage(Admission):
    def skip(self, *_: object, **__: object) -> Reason:
        return Reason(Kind.NOT_WANTED, "not the page to explain")
