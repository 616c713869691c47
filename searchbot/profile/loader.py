"""A profile's files, read and validated as a whole."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from pydantic import SecretStr

from searchbot.errors import ProfileError
from searchbot.profile.comments import filter_without_comment, mapping_without_comment
from searchbot.profile.environment import variable
from searchbot.profile.files import CATEGORY_FILE, FILTER_FILE, META_FILE, OPTIONS_FILE, READERS_FILE, ROUTING_FILE
from searchbot.profile.locations import Location, locate
from searchbot.profile.options.model import Options
from searchbot.profile.options.sections import ElasticsearchSection
from searchbot.profile.options_file import MAX_FAULTS_SHOWN, read_column_rules, read_fields, read_options, read_regions
from searchbot.profile.overrides_file import read_overrides
from searchbot.profile.text_files import rule_lines
from searchbot.profile.url_rules import read_admission, read_rewrites
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.categories import CategoryRules, parse_meta_rule, parse_url_category_rule
from searchbot.rules.pages.overrides import Overrides
from searchbot.rules.pages.readers import ReaderRules, parse_readers_rule
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.patterns.pattern import Line, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules
from searchbot.rules.urls.addresses import origin_of
from searchbot.rules.urls.admission import Admission
from searchbot.rules.urls.routing import Route, parse_route
from searchbot.rules.urls.scope import Scope
from searchbot.rules.urls.shown_url import Rewrite
from searchbot.rules.urls.url_filter import parse_filter_rule
from searchbot.rules.urls.url_secrets import UrlSecrets

CLUSTER_VARIABLE = "SEARCHBOT_ELASTICSEARCH_URL"

_LOGIN_HEADER = re.compile("auth|cookie|key|login|pass|secret|session|token|user(?!-agent)", re.IGNORECASE)

Rule = TypeVar("Rule")


@dataclass(frozen=True)
class Setup:
    """What profile.yml says: enough to search and export, even while a mapping file is being edited."""

    reference: str  # as the user wrote it
    location: Location
    file: YamlFile
    options: Options
    cluster: ElasticsearchSection | None

    @property
    def name(self) -> str:
        return self.location.name

    @cached_property
    def secrets(self) -> UrlSecrets:
        return UrlSecrets(self.file.url_secrets)

    @property
    def has_login(self) -> bool:
        """Whether the crawl may see pages that others cannot."""
        options = self.options
        return bool(
            options.auth or options.cookies or self.file.url_secrets or any(map(_LOGIN_HEADER.search, options.headers))
        )

    @property
    def semantic_model(self) -> str | Path | None:
        """The name on Hugging Face or the folder that `semantic` gives. None if it is only true or false."""
        if not isinstance(written := self.options.semantic, str):
            return None
        folder = self.location.path(written)
        return written if re.fullmatch(r"\w[\w.-]*/[\w.-]+", written) and not folder.exists() else folder

    @property
    def lacks_embedded_index(self) -> bool:
        return not (self.cluster or self.location.state.exists())

    @property
    def advice_to_crawl(self) -> str:
        return f"{self.name} has not been crawled here yet. Run: searchbot crawl {shlex.quote(self.reference)}"

    @property
    def advice_on_empty_index(self) -> str:
        if not (self.options.ledger or self.location.state.exists()):
            return self.advice_to_crawl
        return f"The index has no documents of {self.name}. Run: searchbot crawl {shlex.quote(self.reference)}"


@dataclass(frozen=True)
class Profile(Setup):
    """All of a profile's files as rules that are ready to use. Crawls and apply need this."""

    admission: Admission
    text_rules: TextRules
    routes: IndexedRules[Route]
    categories: CategoryRules
    rewrites: Sequence[Rewrite]
    named_sites: Scope
    overrides: Overrides
    readers: ReaderRules

    def names_host(self, url: str) -> bool:
        """Unlike the scope, this leaves out the sites that only a list on the web names."""
        return url in self.named_sites

    def may_link_to(self, url: str) -> bool:
        return self.names_host(url) or any(rewrite.new.startswith(f"{origin_of(url)}/") for rewrite in self.rewrites)


def load_setup(reference: str) -> Setup:
    try:
        location = locate(reference)
    except OSError as error:
        raise ProfileError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    file = YamlFile(location.file(OPTIONS_FILE) or location.folder / OPTIONS_FILE)
    options = read_options(file)
    cluster = _cluster(file, options)
    if options.ledger and not cluster:
        raise ProfileError(
            f"{file.path}:{file.line('ledger').number}: ledger: a shared ledger needs Elasticsearch. The embedded "
            "index is a folder on one machine, which others cannot write to. Add elasticsearch, or remove ledger."
        )
    return Setup(reference, location, file, options, cluster)


def load_profile(reference: str) -> Profile:
    setup = load_setup(reference)
    file, options, faults = setup.file, setup.options, list[RuleError]()
    ignore_case = options.case_insensitive_paths
    filter_rules = _rules(setup, faults, FILTER_FILE, partial(parse_filter_rule, ignore_case=ignore_case))
    routes = IndexedRules(_rules(setup, faults, ROUTING_FILE, partial(parse_route, ignore_case=ignore_case)))
    by_meta = _rules(setup, faults, META_FILE, parse_meta_rule)
    by_url = _rules(setup, faults, CATEGORY_FILE, partial(parse_url_category_rule, ignore_case=ignore_case))
    readers = _readers(setup, faults)
    try:
        admission = read_admission(file, options, setup.location, filter_rules)
        source_rules = tuple(rule for rule in admission.field_rules if rule.field == "html")
        regions, fields = tuple(read_regions(file, options)), list(read_fields(file, options))
        page_fields = tuple(field for field, _ in fields)
        text_rules = TextRules(regions, options.boilerplate, admission.files, source_rules, page_fields)
        overrides = read_overrides(setup.location, admission)
        categories = CategoryRules(
            [*by_meta, *read_column_rules(file, options), *(rule for _, rule in fields if rule)],
            IndexedRules(by_url),
            [(name, entry.line) for entry in overrides.entries for name in entry.categories],
        )
        rewrites = list(read_rewrites(file, options, setup.location))
    except RuleError as fault:
        faults.append(fault)
    refuse_faults(setup, faults)
    named_sites = Scope([*options.hosts, *options.browser.hosts])
    for url in admission.starts:
        named_sites.add(url)
    return Profile(
        reference,
        setup.location,
        file,
        options,
        setup.cluster,
        admission,
        text_rules,
        routes,
        categories,
        rewrites,
        named_sites,
        overrides,
        readers,
    )


def read_readers(setup: Setup) -> ReaderRules:
    """For commands that need no other rules."""
    rules = _readers(setup, faults := list[RuleError]())
    refuse_faults(setup, faults)
    return rules


def _readers(setup: Setup, faults: list[RuleError]) -> ReaderRules:
    parse = partial(parse_readers_rule, ignore_case=setup.options.case_insensitive_paths)
    columns = [database.readers or "" for database in setup.options.databases]
    lines = (setup.file.line("databases", position, "readers") for position, column in enumerate(columns) if column)
    return ReaderRules(IndexedRules(_rules(setup, faults, READERS_FILE, parse)), columns, next(lines, None))


def _rules(setup: Setup, faults: list[RuleError], name: str, parse: Callable[[Line], Rule]) -> list[Rule]:
    path, parsed = setup.location.file(name), []
    without_comment = filter_without_comment if name == FILTER_FILE else mapping_without_comment
    for line in rule_lines(path) if path else ():
        try:
            parsed.append(parse(without_comment(line)))
        except RuleError as fault:
            faults.append(fault)
    return parsed


def refuse_faults(setup: Setup, faults: list[RuleError]) -> None:
    if shown := faults[:MAX_FAULTS_SHOWN]:
        folder = setup.location.folder
        raise ProfileError("\n".join(f"{folder / f.line.place}: {f.cause}\n    {f.line.text[:200]}" for f in shown))


def _cluster(file: YamlFile, options: Options) -> ElasticsearchSection | None:
    """The profile's own address wins, so that its credentials go nowhere else."""
    section = options.elasticsearch
    if section and (section.url or section.cloud_id):
        return section
    if url := variable(CLUSTER_VARIABLE):
        return (section or ElasticsearchSection()).model_copy(update={"url": SecretStr(url)})
    if section:
        place = f"{file.path}:{file.line('elasticsearch').number}"
        raise ProfileError(
            f"{place}: elasticsearch: no cluster is named. Add url or cloud_id, or set {CLUSTER_VARIABLE}."
        )
    return None
