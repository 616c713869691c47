"""Read the es_mappings folder: `default.json`, and `<routed name>.json` for an index that differs."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from elasticsearch import BadRequestError

from searchbot.errors import BackendSetupError
from searchbot.search.fields import INDEX_ONLY, VECTORS

_T = TypeVar("_T")

_DEFAULT = "default"
_LABELS_FIELDS = ({"type": "keyword", "doc_values": False}, {"type": "keyword"})
_VECTORS_FIELD = {"type": "binary", "doc_values": True}
_EXCLUDES_REFUSED = "[excludes] is not allowed in source"


@dataclass(frozen=True)
class MappingFile:
    """The settings and mappings of one file in es_mappings, with its text for error messages."""

    path: Path
    text: str
    settings: dict[str, Any]
    mappings: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        """The same after a change of layout or key order."""
        return hashlib.sha256(json.dumps([self.settings, self.mappings], sort_keys=True).encode()).hexdigest()[:16]

    def submit(self, request: Callable[[dict[str, Any]], _T]) -> _T:
        """Makes a request with the mappings. Elastic Cloud Serverless refuses `_source.excludes`.

        searchbot's own keys may be stored instead, since it filters them out when it reads. A user's may not.
        """
        try:
            return request(self.mappings)
        except BadRequestError as error:
            source = dict(self.mappings.get("_source", {}))
            if _EXCLUDES_REFUSED not in str(error.body) or not set(source.pop("excludes", ())) <= set(INDEX_ONLY):
                raise
        return request({**self.mappings, "_source": source})

    def refused(self, cause: str) -> BackendSetupError:
        """Points at the rarest of the names that the engine's complaint puts in brackets."""
        names = [*re.findall(r"\[([^][]+)\]", cause), *re.findall(r"\[(?:[^][]+\.)([^][.]+)\]", cause)]
        culprit = min((name for name in names if f'"{name}"' in self.text), key=self.text.count, default="")
        return _mistake(self.path, _line_of(self.text, culprit), f"the cluster refuses it ({cause})", "Correct it")


def mapping_for(folder: Path, name: str) -> MappingFile:
    own = folder / f"{name}.json"
    return _read(own if own.is_file() else folder / f"{_DEFAULT}.json")


def all_mappings(folder: Path) -> list[MappingFile]:
    # A leading dot marks an editor's file; no index is named so.
    names = {_DEFAULT, *(path.stem for path in folder.glob("[!.]*.json"))}
    return [mapping_for(folder, name) for name in sorted(names)]


def require_filter_labels(file: MappingFile) -> None:
    """Without that field, a search could not tell a restricted page from an open one."""
    if file.mappings.get("properties", {}).get("filter_labels") not in _LABELS_FIELDS:
        remedy = f'Add "filter_labels": {json.dumps(_LABELS_FIELDS[0])} to its properties'
        raise _mistake(file.path, _line_of(file.text, "properties"), "readers need the field filter_labels", remedy)


def require_vector_fields(folder: Path) -> None:
    """Without them, the engine would index vectors as text and show them in every document."""
    for file in all_mappings(folder):
        fields, hidden = file.mappings.get("properties", {}), file.mappings.get("_source", {}).get("excludes", ())
        has_labels = fields.get("filter_labels") in _LABELS_FIELDS
        if not (has_labels and fields.get(VECTORS) == _VECTORS_FIELD and VECTORS in hidden):
            cause = f"semantic needs the fields {VECTORS} and filter_labels"
            remedy = 'Copy them from searchbot\'s default.json, in "properties" and in "excludes"'
            raise _mistake(file.path, _line_of(file.text, "properties"), cause, remedy)


def _read(path: Path) -> MappingFile:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        content = json.loads(text)
    except OSError as error:
        raise BackendSetupError(f"{path}: {error.strerror}. Restore it from searchbot's es_mappings folder.") from None
    except UnicodeDecodeError as error:
        raise _mistake(path, data.count(b"\n", 0, error.start) + 1, "not UTF-8", "Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        remedy = "JSON allows no comments and no comma before a closing bracket"
        raise _mistake(path, error.lineno, f"not valid JSON ({error.msg})", remedy) from None
    if not isinstance(content, dict):
        raise _mistake(path, 1, "not a JSON object", "Start from a copy of searchbot's default.json")
    for key, value in content.items():
        if key not in ("settings", "mappings") or not isinstance(value, dict):
            remedy = 'The top level holds only the objects "settings" and "mappings"'
            raise _mistake(path, _line_of(text, key), f'"{key}" cannot stand here like this', remedy)
    match content:
        case {"mappings": {"properties": {"profile": {"type": "keyword"}}}}:
            return MappingFile(path, text, content.get("settings", {}), content["mappings"])
    cause = '"profile" is not a keyword field, so profiles cannot be told apart'
    remedy = 'Put "profile": {"type": "keyword"} under "mappings" and "properties"'
    raise _mistake(path, _line_of(text, "profile"), cause, remedy)


def _line_of(text: str, name: str) -> int:
    return text.count("\n", 0, max(0, text.find(f'"{name}"')) if name else 0) + 1


def _mistake(path: Path, line: int, cause: str, remedy: str) -> BackendSetupError:
    return BackendSetupError(f"{path}:{line}: {cause}. {remedy}.")
