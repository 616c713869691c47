"""How Scrapy gets a URL's bytes."""
