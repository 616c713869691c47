"""The spiders for crawl, apply and explain, and how they wire a run into Scrapy."""
