"""Search a cluster. Nothing here loads the Elasticsearch client, which takes longer than a whole search."""
