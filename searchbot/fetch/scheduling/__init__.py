"""From the ledger to Scrapy's downloader: which request goes out when."""
