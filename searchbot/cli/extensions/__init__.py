"""What a crawl shows while it runs."""
