"""Write and query documents: one interface, for Elasticsearch and the embedded index."""
