"""The back end for Elasticsearch 8 and 9 and OpenSearch 2 and 3."""

from searchbot.backends.elastic.backend import ElasticBackend

__all__ = ["ElasticBackend"]
