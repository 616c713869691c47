"""A profile's data view, saved search and dashboard, as Kibana's saved objects."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

SavedObject = dict[str, Any]

MAX_CONTROLS = 100  # Kibana's limit since 9.4

# The forms that Kibana 8.9 stores. Later versions migrate them; earlier ones refuse them.
_CORE_VERSION = "8.8.0"
_TYPE_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "dashboard": "8.9.0"}

# Lucene syntax is that of ?q= over REST, and scores under any sort. KQL scores only when sorted by _score.
_EMPTY_SEARCH = {"query": {"query": "", "language": "lucene"}, "filter": []}
_GRID_WIDTH = 48


def build_objects(profile: str, categories: Sequence[str]) -> list[SavedObject]:
    """Each has the profile's alias as its id, so a second import replaces the first."""
    alias = f"searchbot-{profile.lower()}"
    return [_data_view(alias), _saved_search(alias, profile), _dashboard(alias, profile, categories[:MAX_CONTROLS])]


def as_ndjson(objects: Sequence[SavedObject]) -> bytes:
    return "".join(f"{json.dumps(saved)}\n" for saved in objects).encode()


def _data_view(alias: str) -> SavedObject:
    # With a time field, the time picker would hide all but the newest pages.
    attributes = {
        "title": alias,
        "name": alias,
        "allowNoIndex": True,
        "fieldFormatMap": json.dumps({"url": {"id": "url", "params": {"type": "a"}}}),
    }
    return _saved_object("index-pattern", alias, attributes, {})


def _saved_search(alias: str, profile: str) -> SavedObject:
    reference = "kibanaSavedObjectMeta.searchSourceJSON.index"
    attributes = {
        "title": f"Pages of {profile}",
        "description": f"Replaced by each run of: searchbot kibana {profile}",
        "columns": ["title", "url", "abstract"],
        "sort": [["_score", "desc"]],
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps({**_EMPTY_SEARCH, "indexRefName": reference})},
    }
    return _saved_object("search", alias, attributes, {reference: "index-pattern"})


def _dashboard(alias: str, profile: str, categories: Sequence[str]) -> SavedObject:
    panel = {
        "type": "search",
        "panelIndex": "pages",
        "panelRefName": "panel_pages",
        "gridData": {"i": "pages", "x": 0, "y": 0, "w": _GRID_WIDTH, "h": 30},
        "embeddableConfig": {},
    }
    attributes: dict[str, Any] = {
        "title": f"Search {profile}",
        "description": f"Replaced by each run of: searchbot kibana {profile}",
        "timeRestore": False,
        "panelsJSON": json.dumps([panel]),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(_EMPTY_SEARCH)},
    }
    controls = {_control_id(category): _control(category, order) for order, category in enumerate(categories)}
    if controls:
        ignored = dict.fromkeys(("ignoreFilters", "ignoreQuery", "ignoreTimerange", "ignoreValidations"), False)
        attributes["controlGroupInput"] = {
            "controlStyle": "oneLine",
            "chainingSystem": "HIERARCHICAL",
            "ignoreParentSettingsJSON": json.dumps(ignored),
            "panelsJSON": json.dumps(controls),
        }
    references = {f"controlGroup_{control}:optionsListDataView": "index-pattern" for control in controls}
    return _saved_object("dashboard", alias, attributes, {"pages:panel_pages": "search", **references})


def _control(category: str, order: int) -> dict[str, Any]:
    return {
        "type": "optionsListControl",
        "order": order,
        "width": "medium",
        "grow": True,
        "explicitInput": {"id": _control_id(category), "fieldName": f"categories.{category}", "title": category},
    }


def _control_id(category: str) -> str:
    """A hash, because Kibana takes a reference's name apart at a colon, which a category's name may hold."""
    return f"category-{hashlib.sha256(category.encode()).hexdigest()[:16]}"


def _saved_object(kind: str, alias: str, attributes: dict[str, Any], kinds_by_reference: dict[str, str]) -> SavedObject:
    return {
        "type": kind,
        "id": alias,
        "attributes": attributes,
        "references": [{"name": name, "type": target, "id": alias} for name, target in kinds_by_reference.items()],
        "coreMigrationVersion": _CORE_VERSION,
        "typeMigrationVersion": _TYPE_VERSIONS[kind],
    }
