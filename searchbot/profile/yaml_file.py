"""A YAML file as plain values, with the line of each."""

import re
from pathlib import Path

import yaml

from searchbot.errors import ProfileError
from searchbot.profile.environment import variable
from searchbot.profile.text_files import read_text
from searchbot.rules.patterns.pattern import Line
from searchbot.rules.urls.addresses import normalize
from searchbot.rules.urls.url_secrets import UrlSecret

KeyPath = tuple[str | int, ...]

MAX_NESTING = 10
MAX_VALUES = 200_000

_PASTED_SPACE = re.compile("^[ \xa0]+|(?<=[:-])\xa0")  # no-break spaces, as copied from a web page
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # its messages say less
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_START_KEYS = ("start_urls", "start_url_lists", "single_pages", "single_page_lists", "sitemaps", "feeds")
_IN_QUERY = re.compile(r"\s*https?://[^?#]*\?[^#]*", re.IGNORECASE)


class YamlFile:
    """Scalars stay text, so that YAML turns neither `off` into false nor a password into a number."""

    def __init__(self, path: Path, *, holds_texts: bool = False) -> None:
        """A file of texts for the index may be long, and does not read the environment."""
        self.path = path
        self.environment_values: set[str] = set()
        self.url_secrets: list[UrlSecret] = []
        self._holds_texts = holds_texts
        self._line_numbers: dict[KeyPath, int] = {}
        # YAML refuses tabs even at the end of a line.
        self._lines = [
            _PASTED_SPACE.sub(lambda found: " " * len(found[0]), line.rstrip()) for line in read_text(path).split("\n")
        ]
        try:
            root = yaml.compose("\n".join(self._lines), _FAST_LOADER if holds_texts else yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            remedy = "Indent with spaces, not tabs, and put 'single quotes' around values with symbols such as * : # {."
            raise self._error(mark.line + 1 if mark else 1, f"this is not YAML: {error.problem}. {remedy}") from None
        except (yaml.YAMLError, RecursionError):
            raise self._error(1, "this is not YAML: it holds control characters or is nested too deeply.") from None
        self.values = self._plain(root, ()) if root else {}

    def line(self, *keys: str | int) -> Line:
        """The line of a value, or of the nearest value around it."""
        keys = tuple(plain_key(key) if isinstance(key, str) else key for key in keys)
        while keys and keys not in self._line_numbers:
            keys = keys[:-1]
        number = self._line_numbers.get(keys, 1)
        return Line(self.path.name, number, self._lines[number - 1].strip().removeprefix("- "))

    def _plain(self, node: yaml.Node, keys: KeyPath) -> object:
        number = self._line_numbers.setdefault(keys, node.start_mark.line + 1)
        if len(keys) > MAX_NESTING or len(self._line_numbers) > MAX_VALUES:
            raise self._error(number, f"more than {MAX_NESTING} levels or {MAX_VALUES:,} values. Simplify the file.")
        if isinstance(node, yaml.SequenceNode):
            items = [item for item in node.value if not _is_null(item)]
            return [self._plain(item, (*keys, position)) for position, item in enumerate(items)]
        if isinstance(node, yaml.MappingNode):
            return self._plain_mapping(node, keys)
        if self._holds_texts:
            return node.value
        if keys and keys[0] in _START_KEYS:
            return self._start_url(node.value, number)
        return _VARIABLE.sub(lambda found: self._environment(found[1], number), node.value)

    def _start_url(self, written: str, number: int) -> str:
        """A variable in the query is a secret, and stays as it is written."""
        text, *parts = _VARIABLE.split(written)
        secrets = {}
        for name, following in zip(parts[::2], parts[1::2], strict=True):
            if (value := self._environment(name, number)).strip() and _IN_QUERY.fullmatch(text):
                secrets[name], value = value.strip(), f"${{{name}}}"
            text += value + following
        if secrets and (url := normalize(text)):
            self.url_secrets += [UrlSecret(url, name, value) for name, value in secrets.items()]
        return text

    def _plain_mapping(self, node: yaml.MappingNode, keys: KeyPath) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key_node, value_node in node.value:
            number = key_node.start_mark.line + 1
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._error(number, "a key must be a plain word. Put 'single quotes' around values with { or [.")
            key = plain_key(key_node.value)
            if earlier := self._line_numbers.get((*keys, key)):
                raise self._error(number, f"{key} is already set on line {earlier}. Keep one of the two.")
            self._line_numbers[(*keys, key)] = number
            if re.search(r":\S", key_node.value) and _is_null(value_node):
                raise self._error(number, f"{key.partition(':')[0]} has no value. Put a space after its colon.")
            mapping[key_node.value] = None if _is_null(value_node) else self._plain(value_node, (*keys, key))
        return mapping

    def _environment(self, name: str, number: int) -> str:
        if (value := variable(name)) is None:
            raise self._error(number, f"the environment variable {name} is not set. Run: export {name}=...")
        self.environment_values.add(value)
        return value

    def _error(self, number: int, message: str) -> ProfileError:
        return ProfileError(f"{self.path}:{number}: {message}")


def plain_key(key: str) -> str:
    """The one spelling of a key of searchbot's own. Names that users choose, such as headers, stay as written."""
    return re.sub("[- ]", "_", key.lower())


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in ("", "~", "null")
