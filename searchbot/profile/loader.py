"""A profile's files, read and validated as a whole."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import SecretStr

from searchbot.profile.errors import ProfileError
from searchbot.profile.locations import OPTIONS_FILE, Location, locate
from searchbot.profile.model import ElasticsearchSection, Options
from searchbot.profile.options_file import read_options, read_regions
from searchbot.profile.text_files import rule_lines
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.admission import Admission, DepthLimit
from searchbot.rules.categories import (
    CATEGORY_FILE,
    META_FILE,
    CategoryRules,
    parse_meta_rule,
    parse_url_category_rule,
)
from searchbot.rules.pattern import Line, RuleError
from searchbot.rules.regions import TextRules
from searchbot.rules.routing import ROUTING_FILE, Route, parse_route
from searchbot.rules.scope import Scope
from searchbot.rules.url_filter import FILTER_FILE, UrlFilter, parse_filter_rule
from searchbot.rules.urls import site_of

CLUSTER_VARIABLE = "SEARCHBOT_ELASTICSEARCH_URL"
MAX_FAULTS_SHOWN = 20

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


@dataclass(frozen=True)
class Profile(Setup):
    admission: Admission
    text_rules: TextRules
    routes: Sequence[Route]
    categories: CategoryRules

    def names_host(self, url: str) -> bool:
        return url in self.admission.scope


def load_setup(reference: str) -> Setup:
    try:
        location = locate(reference)
    except OSError as error:
        raise ProfileError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    file = YamlFile(location.file(OPTIONS_FILE) or location.folder / OPTIONS_FILE)
    options = read_options(file)
    return Setup(reference, location, file, options, _cluster(file, options))


def load_profile(reference: str) -> Profile:
    setup = load_setup(reference)
    options, faults = setup.options, list[RuleError]()

    def rules(name: str, parse: Callable[[Line], Rule]) -> list[Rule]:
        path, parsed = setup.location.file(name), []
        for line in rule_lines(path) if path else ():
            try:
                parsed.append(parse(line))
            except RuleError as fault:
                faults.append(fault)
        return parsed

    filter_rules = rules(FILTER_FILE, parse_filter_rule)
    routes = rules(ROUTING_FILE, parse_route)
    category_rules = rules(META_FILE, parse_meta_rule), rules(CATEGORY_FILE, parse_url_category_rule)
    depth_limit = None if options.max_depth is None else DepthLimit(options.max_depth, setup.file.line("max_depth"))
    scope = Scope([*map(site_of, options.start_urls), *options.hosts])
    try:
        admission = Admission(
            options.start_urls,
            scope,
            UrlFilter(filter_rules, options.url_filter_mode),
            options.file_rules(),
            depth_limit,
        )
        text_rules = TextRules(tuple(read_regions(setup.file, options)), options.boilerplate, options.file_rules())
        categories = CategoryRules(*category_rules)
    except RuleError as fault:
        faults.append(fault)
    if faults:
        shown = faults[:MAX_FAULTS_SHOWN]
        folder = setup.location.folder
        raise ProfileError("\n".join(f"{folder / f.line.place}: {f.cause}\n    {f.line.text[:200]}" for f in shown))
    return Profile(**vars(setup), admission=admission, text_rules=text_rules, routes=routes, categories=categories)


def _cluster(file: YamlFile, options: Options) -> ElasticsearchSection | None:
    """The profile's own address wins, so that its credentials go nowhere else."""
    section = options.elasticsearch
    if section and (section.url or section.cloud_id):
        return section
    if url := os.environ.get(CLUSTER_VARIABLE):
        return (section or ElasticsearchSection()).model_copy(update={"url": SecretStr(url)})
    if section:
        place = f"{file.path}:{file.line('elasticsearch').number}"
        raise ProfileError(
            f"{place}: elasticsearch: no cluster is named. Add url or cloud_id, or set {CLUSTER_VARIABLE}."
        )
    return None
