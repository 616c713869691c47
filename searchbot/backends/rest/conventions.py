"""What searching and writing agree on."""

from typing import Any

MARK = "searchbot"  # the key in `_meta`


def profile_alias(profile: str) -> str:
    return f"searchbot-{profile.lower()}"


def profile_filter(profile: str) -> dict[str, Any]:
    return {"term": {"profile": profile}}


def is_whole(answer: dict[str, Any]) -> bool:
    """Whether every shard answered a search."""
    return answer["_shards"]["successful"] == answer["_shards"]["total"] and not answer["timed_out"]
