"""From a profile's options to the rules about URLs."""

from collections.abc import Iterable, Iterator, Sequence

from searchbot.profile.locations import Location
from searchbot.profile.options.model import Options
from searchbot.profile.options.sections import FilesSection
from searchbot.profile.starts import address_or_path, read_starts
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.categories import check_groups
from searchbot.rules.pages.field_rules import FieldRule, parse_match
from searchbot.rules.patterns.pattern import Pattern, RuleError
from searchbot.rules.urls.addresses import directory_of, file_url, is_file, site_of, with_lower_case_path
from searchbot.rules.urls.admission import Admission, DepthLimit, Directories
from searchbot.rules.urls.roles import LISTS, Role, Start
from searchbot.rules.urls.scope import Scope
from searchbot.rules.urls.shown_url import Rewrite
from searchbot.rules.urls.url_conditions import FilePatterns, UrlConditions, UrlTest, UrlText
from searchbot.rules.urls.url_filter import FilterRule, UrlFilter

# Hidden files and folders, Office's lock files, and searchbot's own.
_NEVER_WANTED = (".*", "~$*", "profile.y*ml", "ledger.sqlite*")
# They hold passwords more often than prose.
_SETTINGS_FILES = (
    "*.env",
    "*.ini",
    "*.cfg",
    "*.conf",
    "*.config",
    "*.properties",
    "*.toml",
    "*.yml",
    "*.yaml",
    "*.key",
)


def read_admission(
    file: YamlFile, options: Options, location: Location, filter_rules: Sequence[FilterRule]
) -> Admission:
    starts: dict[str, Start] = {}
    for url, start in read_starts(file, options, location):
        folds = options.case_insensitive_paths and start.role in (Role.PAGE, Role.SINGLE)
        starts.setdefault(with_lower_case_path(url) if folds else url, start)
    if not starts:
        remedy = "Add a line such as start_urls: [https://www.abc.com/]"
        raise RuleError(file.line("start_urls")._replace(text="start_urls"), f"there is nowhere to start. {remedy}")
    return Admission(
        starts=starts,
        scope=_scope(starts, options),
        url_filter=UrlFilter(filter_rules, options.url_filter_mode),
        conditions=UrlConditions(*(list(_url_tests(file, options, key)) for key in ("exclude", "require"))),
        field_rules=list(_field_rules(file, options)),
        file_patterns=_file_patterns(file, options, location, starts),
        files=options.file_rules(),
        depth_limit=None if options.max_depth is None else DepthLimit(options.max_depth, file.line("max_depth")),
        start_directories=Directories(_directories(starts), file.line("stay_below_start"))
        if options.stay_below_start
        else None,
        case_insensitive=options.case_insensitive_paths,
        logs_in=bool(options.auth or options.cookies or options.headers),
        ignore_meta_robots=[
            Pattern.java(text, file.line("ignore_meta_robots", n), ignore_case=options.case_insensitive_paths)
            for n, text in enumerate(options.ignore_meta_robots)
        ],
    )


def _file_patterns(file: YamlFile, options: Options, location: Location, starts: Iterable[str]) -> FilePatterns:
    files = options.files or FilesSection()
    unwanted = [*files.exclude, *_NEVER_WANTED, *(() if "include" in files.model_fields_set else _SETTINGS_FILES)]
    own = [file_url(folder, is_folder=True) for folder in (location.state, location.folder)]
    own = [folder for folder in own if not any(start.startswith(folder) for start in starts)]
    return FilePatterns(files.include, unwanted, tuple(own), f" in {file.line('files').place}" if options.files else "")


def _scope(starts: dict[str, Start], options: Options) -> Scope:
    scope = Scope(options.hosts)
    for url, start in starts.items():
        if start.role not in (*LISTS, Role.DATABASE):
            scope.add(url, single=start.role is Role.SINGLE)
    return scope


def _directories(starts: dict[str, Start]) -> dict[str, tuple[str, ...]]:
    by_site: dict[str, set[str]] = {}
    for url, start in starts.items():
        if start.role is Role.PAGE and not is_file(url):
            by_site.setdefault(site_of(url), set()).add(directory_of(url))
    return {site: tuple(directories) for site, directories in by_site.items()}


def _url_tests(file: YamlFile, options: Options, key: str) -> Iterator[UrlTest]:
    ignore_case = options.case_insensitive_paths
    for kind, texts in getattr(options, key) or ():
        for position, text in enumerate(texts):
            line = file.line(key, kind, position)._replace(text=f"{key} {text}")
            if kind == "patterns":
                yield Pattern.java(text, line, ignore_case=ignore_case)
            elif kind == "contains":
                yield UrlText(text, line, at_start=False, ignore_case=ignore_case)
            elif text.lower().startswith(("http:", "https:", "file:", "/")):
                yield UrlText(text, line, at_start=True, ignore_case=ignore_case)
            else:
                raise RuleError(line, "a prefix starts a URL or its path. Write https://www.abc.com/news/ or /news/.")


def _field_rules(file: YamlFile, options: Options) -> Iterator[FieldRule]:
    for position, section in enumerate(options.exclude_by_field):
        line = file.line("exclude_by_field", position)._replace(
            text=f"{section.name or section.field}: {section.match}"
        )
        name = section.name and section.name.strip().lower()
        yield FieldRule(section.field, name, parse_match(section.match, line), section.drop, line)


def read_rewrites(file: YamlFile, options: Options, location: Location) -> Iterator[Rewrite]:
    for position, section in enumerate(options.url_rewrites):
        line = file.line("url_rewrites", position)._replace(text=f"{section.prefix or section.pattern} to {section.to}")
        if section.pattern:
            pattern = Pattern.java(section.pattern, line)
            check_groups(pattern, section.to)
            yield Rewrite(pattern, section.to, line)
        elif section.prefix:
            prefix = address_or_path(section.prefix, line, location)
            yield Rewrite(prefix, section.to.rstrip("/") + "/" if prefix.endswith("/") else section.to, line)
