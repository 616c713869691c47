"""Crawl your own sites into Elasticsearch, by rules in a few text files."""
