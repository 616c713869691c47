"""One run over a profile, apart from Scrapy: what is due, what a page gives, and what reaches the index."""
