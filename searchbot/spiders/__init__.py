"""The crawl, and its twin that reads only the ledger."""
