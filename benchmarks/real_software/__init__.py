"""Crawl real wikis, blogs and apps with a new user's profile, and score what is indexed."""
