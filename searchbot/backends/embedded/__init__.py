"""The back end that needs no server: one Tantivy index for a profile."""

from searchbot.backends.embedded.backend import EmbeddedBackend

__all__ = ["EmbeddedBackend"]
